// What fails no run but wants attention, on the overview.

/** What verdicts do not say, such as a flag that had no effect or a process that leaked. */
function notesSection() {
  const card = ([note, places]) => {
    const row = (place) => h(".row", { key: place }, caseName(run.cases[place]));
    const title = h("header", h("h3", h("code", note)), h("span.note.tight", count(places.length, "test")));
    return h("article.card.group", { key: note }, title, h(".rows", folded(places, 3, row, "test")));
  };
  return run.notes.length > 0 && section("Notes", "what the verdicts do not say", folded(run.notes, 5, card, "note"));
}
