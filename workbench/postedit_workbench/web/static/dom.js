// Strings given to these only ever become text, never markup.

const LOOKAHEAD = 4; // old nodes

export const $ = (selector) => document.querySelector(selector);

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, label);

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** Shows in that element why an action failed. */
export async function attempt(alert, action) {
  alert.textContent = "";
  try {
    await action();
  } catch (error) {
    alert.textContent = error.message;
  }
}

/** Leaves equal nodes alone, so that a caret, a touch or a click in progress keeps them. True if any changed. */
export function fill(parent, children) {
  let [next, changed] = [parent.firstChild, false];
  for (const child of children) {
    let twin = next;
    for (let ahead = 0; twin && !twin.isEqualNode(child); ahead++) twin = ahead < LOOKAHEAD && twin.nextSibling;
    changed ||= twin !== next || !twin;
    while (twin && next !== twin) next = removed(next);
    if (twin) next = twin.nextSibling;
    else parent.insertBefore(child, next);
  }
  changed ||= Boolean(next);
  while (next) next = removed(next);
  return changed;
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

let fading;

export const hush = () => $("#toast").replaceChildren();

export function notify(message, action) {
  $("#toast").replaceChildren(element("span", {}, message), action ?? "");
  clearTimeout(fading);
  fading = setTimeout(hush, action ? 20_000 : 6000);
}
