// Builds the document. Data enters it only as text.

/**
 * `h("a.button", {href}, "text")`. Properties that begin with `on` are listeners, `key` is the element's identity for
 * `patch`, and false and null are left out.
 */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length > 0) element.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name === "key") element.key = value;
    else if (name.startsWith("on")) listen(element, name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : visible(value));
  }
  append(element, children);
  return element;
}

/** Listeners are kept in a table on the element, so that `patch` can hand them to another. */
function listen(element, type, listener) {
  (element.listeners ??= {})[type] = listener;
  element.addEventListener(type, callListener);
}

function callListener(event) {
  event.currentTarget.listeners[event.type]?.(event);
}

function fill(element, ...children) {
  element.replaceChildren();
  append(element, children);
  return element;
}

function append(element, child) {
  if (Array.isArray(child)) child.forEach((each) => append(element, each));
  else if (isPresent(child)) element.append(typeof child === "object" ? child : visible(child));
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

/** Control characters become their pictures, as NUL does ␀. */
function visible(text) {
  return String(text).replace(/[\0-\x08\x0b-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));
}

function announce(message) {
  fill(document.getElementById("announcer"), message);
}

/** The server cannot be reached, or its answer broke off. */
class Unreachable extends Error {}

/** The server's answer. While it gives none, the masthead says so. */
async function ask(address) {
  try {
    const response = await fetch(address);
    const answer = { status: response.status, text: await response.text() };
    document.body.classList.remove("offline");
    return answer;
  } catch {
    document.body.classList.add("offline");
    throw new Unreachable();
  }
}

/** Calls `step` every two seconds until it returns false. A server that is away is asked again. */
async function poll(step) {
  for (let goesOn = true; goesOn;) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    if (document.hidden) continue;
    try {
      goesOn = await step();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
    }
  }
}
