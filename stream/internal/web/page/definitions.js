// The forms that define a camera or a notifier. What is secret never comes back, and stays if its field is left empty.
import { request } from "./api.js";
import { button, el, fill } from "./dom.js";
import { field, form } from "./form.js";

/** @import { Defined } from "./types.js" */
/** @typedef {(name: string, definition: object) => Promise<unknown>} Save */
/** @typedef {(save: Save, cancel?: () => unknown, present?: Defined) => HTMLElement} Definer */

/** @param {string} value @param {Defined} [present] */
const nameField = (value, present) => !present && field("Name", { name: "name", value, required: true, pattern: "[A-Za-z0-9_\\-]+", maxLength: 100 }, "Letters, digits, _ or -");

/** @param {Defined} [present] */
const loginFields = (present) => [
  field("User name", { name: "username", value: present?.username ?? "" }),
  field("Password", { name: "password", type: "password", autocomplete: "new-password", placeholder: present?.has_password ? "As before" : "" }),
];

/** @param {string} hint @param {Defined} [present] */
const addressField = (hint, present, value = "") =>
  field("Address", { name: "url", value: present ? "" : value, required: !present, placeholder: present ? `As before, at ${present.server}` : "" }, hint);

/** @type {Definer} */
export function cameraForm(save, cancel, present) {
  const address = addressField("The camera's own, such as 192.168.1.20, or its stream's, such as rtsp://192.168.1.20/stream", present);
  const found = el("div", { className: "buttons", role: "status" });
  async function find() {
    fill(found, "Looking…");
    const { devices } = await (await request("setup/find", "POST").finally(() => fill(found))).json();
    const choose = (/** @type {string} */ device) => button(new URL(device).host, () => Object.assign(address.control ?? {}, { value: device }));
    fill(found, ...devices.map(choose), devices.length === 0 && "No camera answered. Turn ONVIF on in its settings, or type its address.");
  }
  const time_zone = present ? "" : Intl.DateTimeFormat().resolvedOptions().timeZone;
  return form(present ? "Save the camera" : "Add the camera",
    ({ name, channel, ...rest }) => save(present?.name ?? name, { ...rest, channel: Number(channel), time_zone }), cancel,
    nameField("", present), el("div", { className: "buttons" }, button("Find cameras", find)), found, address, ...loginFields(present),
    field("Channel", { name: "channel", type: "number", min: "1" }, "Only for a recorder with several cameras"));
}

/** @type {Record<string, {label: string, name: string, url?: string, hint: string}>} */
const kinds = {
  ntfy: { label: "A phone, by ntfy", name: "phone", url: "https://ntfy.sh", hint: "This server is free, and needs no login. A secret topic is made for you." },
  email: { label: "Email", name: "email", hint: "The mail server's, such as smtp://mail.example.org:587" },
  webhook: { label: "A webhook", name: "webhook", hint: "It gets a POST for each alert. A password with no user name is sent as a token." },
};

/** @type {Definer} */
export function notifierForm(save, cancel, present) {
  const kind = el("select", { onchange: draw }, ...Object.entries(kinds).map(([value, { label }]) => el("option", { value, selected: value === present?.type }, label)));
  const fields = el("div", { className: "fields" });
  function draw() {
    const { name, url, hint } = kinds[kind.value];
    const isMail = kind.value === "email";
    fill(fields, nameField(name, present), addressField(hint, present, url),
      el("details", { open: isMail || present?.has_password }, el("summary", {}, "Login"), ...loginFields(present)),
      isMail && field("From", { name: "from", type: "email", required: true, value: present?.from ?? "" }),
      isMail && field("To", { name: "to", type: "email", required: true, multiple: true, value: present?.to?.join(",") ?? "" }));
  }
  draw();
  return form(present ? "Save the notifier" : "Add the notifier",
    ({ name, to, ...rest }) => save(present?.name ?? name, { ...rest, type: kind.value, to: to?.split(",") }), cancel,
    !present && el("label", {}, "Send alerts to", kind), fields);
}
