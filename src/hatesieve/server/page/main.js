// Starts the page, and checks the text that is typed.
import { ask, byId, element, labelTag, latest, markedText, reported } from "./common.js";
import { redrawReview, startReview } from "./review.js";
import { named, showWords } from "./words.js";

function verdictParts({ text, result }) {
  const scores = Object.entries(result.scores).map(([name, value]) =>
    element("label", {}, named(name), element("progress", { value }), value.toFixed(2)),
  );
  return [
    element("div", { className: "controls" }, labelTag(result.label), Object.keys(result.targets).map(named).join(" · ")),
    result.spans.length ? markedText(text, result.spans) : "",
    element("div", { className: "scores" }, ...scores),
  ];
}

const checkText = latest(
  async () => {
    const text = byId("text").value;
    return text.trim() && { text, result: await ask("v1/check", { json: { text } }) };
  },
  (answer) => byId("verdict").replaceChildren(...(answer ? verdictParts(answer) : [])),
);

let pause;
byId("text").oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(reported(checkText), 200);
};
byId("language").onclick = reported(async () => {
  showWords({ other: true });
  await Promise.all([checkText(), redrawReview()]);
});
byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("key", byId("key").value);
  location.reload();
};

showWords();
reported(async () => startReview(await ask("v1/model")))();
