// Builds the document. Data enters it only as text.

/** `h("a.button", {href}, "text")`. Properties that begin with `on` are listeners; false and null are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length > 0) element.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : visible(value));
  }
  append(element, children);
  return element;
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

/** Calls `step` every two seconds until it returns false. A server that is away is asked again. */
async function poll(step) {
  for (let goesOn = true; goesOn;) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    if (document.hidden) continue;
    try {
      goesOn = await step();
      document.body.classList.remove("offline");
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      document.body.classList.add("offline");
    }
  }
}

/** Draws again without the reader losing their place: the focus, the scroll and what they had unfolded. */
function keepingPlace(draw) {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const controls = "a, button, input, select, summary, [tabindex]";
  const describe = (element) => element.id || element.getAttribute("href") || element.textContent;
  const focused = document.activeElement;
  // The body's text would be all of the page's data.
  const key = focused.matches(controls) ? describe(focused) : null;
  const [caret, top] = [[focused.selectionStart, focused.selectionEnd], scrollY];
  const unfolded = new Set(all("details[open] > summary").map(describe));
  draw();
  all("details > summary").forEach((summary) => (summary.parentNode.open ||= unfolded.has(describe(summary))));
  const successor = all(controls).find((element) => element.tagName === focused.tagName && describe(element) === key);
  successor?.focus({ preventScroll: true });
  successor?.setSelectionRange?.(...caret);
  scrollTo(0, top);
}
