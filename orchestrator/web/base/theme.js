// Light or dark. The system's scheme holds until the reader chooses the other, and that choice holds for every page.

const THEME_KEY = "stressctl-theme";

document.documentElement.style.colorScheme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";

/** A browser may refuse storage. The choice then lasts as long as the page. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = chosen === system ? "" : chosen;
  withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
  // Canvases are painted again on this.
  dispatchEvent(new Event("resize"));
}

function themeButton() {
  return h("button.theme", { onclick: switchTheme, "aria-label": "Switch between light and dark" }, "◐");
}
