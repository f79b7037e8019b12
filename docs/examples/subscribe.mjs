// Prints each new event once, even across restarts, and saves its snapshot.
// Usage: node subscribe.mjs [NATS_URL]
import { writeFile } from "node:fs/promises";
import { jetstreamManager } from "@nats-io/jetstream";
import { Objm } from "@nats-io/obj";
import { connect } from "@nats-io/transport-node";

const connection = await connect({ servers: process.argv[2] ?? "127.0.0.1:4222", maxReconnectAttempts: -1 });
const manager = await jetstreamManager(connection);

// The server keeps this name's place in the stream.
const name = "node-example";
await manager.consumers.add("ODDCAM", { durable_name: name, ack_policy: "explicit", filter_subject: "oddcam.*.anomaly.started" });
const consumer = await manager.jetstream().consumers.get("ODDCAM", name);

for await (const message of await consumer.consume()) {
  const { camera, event_id, reason, evidence } = message.json().data;
  if (evidence?.snapshot) {
    const bucket = await new Objm(connection).open(evidence.bucket);
    const picture = await bucket.getBlob(evidence.snapshot);
    if (picture) await writeFile(`${event_id}.jpg`, picture); // old evidence expires
  }
  await message.ackAck();
  console.log(`${camera}: ${reason.text}`);
}
