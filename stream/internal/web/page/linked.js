// Whoever opens an event's link has seen it. A preview or a scanner runs no script.
await fetch("seen", { method: "POST", redirect: "manual" });

export {};
