// Holds the position in the recording, and ties the controls and the editor to it.

const MAX_MARKS = 200;

/** @type {Run} */
const EMPTY_RUN = {
  steps: [{ line: null, phase: "exit", clock: 0, stack: [], queues: [], printed: 0 }],
  output: [],
  cut: "no run was recorded.",
  ending: null,
};

const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : undefined;
const sourceView = new SourceView();
const machineView = new MachineView();
/** @type {HTMLInputElement} */
const slider = byId("slider");
const [hostMenu, timelineMenu, outcomeMenu, speedMenu] = /** @type {HTMLSelectElement[]} */ (
  ["host", "timeline", "outcome", "speed"].map(byId)
);

/** @type {PageData} */
let data = JSON.parse(byId("data").textContent);
/** @type {Timeline | undefined} */
let timeline;
let run = EMPTY_RUN;
let position = 0;
/** @type {number | undefined} */
let playTimer;

/**
 * Shows new data, as near to the present position as it allows.
 * @param {PageData} fresh
 */
function load(fresh) {
  const hostChanged = fresh.recordings[0].host !== data.recordings[0].host;
  data = fresh;
  document.title = `${data.name} · looplens`;
  byId("name").textContent = data.name;
  sourceView.load(data);
  const hosts = data.recordings.map(({ host }) => HOSTS[host].name);
  setOptions(hostMenu, hosts, hostChanged ? 0 : Math.max(hostMenu.selectedIndex, 0));
  openHost();
}

function openHost() {
  const { timelines } = data.recordings[hostMenu.selectedIndex];
  const labels = timelines.map(({ name, line }) => `${name ?? "Top level"}, line ${line}`);
  setOptions(timelineMenu, labels, timeline ? counterpart(timeline, timelines) : firstThatPrints(timelines));
  openTimeline(outcomeMenu.selectedIndex);
}

/**
 * Where `old` is after an edit or on another host: the nearest timeline of its name.
 * @param {Timeline} old
 * @param {Timeline[]} timelines
 */
function counterpart(old, timelines) {
  const distances = timelines.map(({ name, line }) => (name === old.name ? Math.abs(line - old.line) : Infinity));
  return distances.indexOf(Math.min(...distances));
}

/** @param {Timeline[]} timelines A module's top level often prints nothing, and would make a dull start. */
function firstThatPrints(timelines) {
  const index = timelines.findIndex(({ runs }) => runs.some(({ output }) => output.length > 0));
  return Math.max(index, 0);
}

/** @param {number} outcome */
function openTimeline(outcome) {
  timeline = data.recordings[hostMenu.selectedIndex].timelines[timelineMenu.selectedIndex];
  const runs = timeline?.runs ?? [];
  setOptions(outcomeMenu, outcomeLabels(runs), outcome in runs ? outcome : 0);
  openRun();
}

function openRun() {
  const chosen = timeline?.runs[outcomeMenu.selectedIndex];
  run = chosen?.steps.length
    ? { ...chosen, steps: pace(chosen.steps, sourceView.lineCount) }
    : { ...EMPTY_RUN, cut: chosen?.cut ?? EMPTY_RUN.cut };
  slider.max = String(run.steps.length - 1);
  machineView.load(data.recordings[hostMenu.selectedIndex].host, run);
  showOutput([]);
  showMarks();
  show(position);
}

/** Marks each print on the slider. */
function showMarks() {
  const marks = run.output.slice(0, MAX_MARKS).map(({ queue }, index) => {
    const mark = element("i", `queue-${queue}`);
    mark.style.left = placeOnSlider(stepOfPrint(index));
    return mark;
  });
  byId("marks").replaceChildren(...marks);
}

/** @param {number} step */
function placeOnSlider(step) {
  return `${(100 * step) / Math.max(run.steps.length - 1, 1)}%`;
}

/** @param {number} index */
function stepOfPrint(index) {
  const step = run.steps.findIndex(({ printed }) => printed > index);
  return step < 0 ? run.steps.length - 1 : step;
}

/** @param {number} wanted */
function show(wanted) {
  const last = run.steps.length - 1;
  const previous = position;
  position = Math.min(Math.max(wanted, 0), last);
  const step = run.steps[position];
  const printed = run.output.slice(0, step.printed);

  slider.value = String(position);
  slider.style.setProperty("--played", placeOnSlider(position));
  byId("position").textContent = slider.ariaValueText = `${position + 1} of ${last + 1}`;
  for (const id of ["first", "back"]) byId(id).ariaDisabled = String(position === 0);
  for (const id of ["forward", "last"]) byId(id).ariaDisabled = String(position === last);
  byId("story").className = `queue-${PHASES[step.phase].queue}`;
  byId("event").replaceChildren(...narrate(run, position));
  byId("rule").textContent = PHASES[step.phase].rule;
  byId("printed").textContent = `${printed.length} of ${run.output.length} printed`;
  sourceView.show(step, printed);
  if (position === 0 && timeline) sourceView.reveal(timeline.line);
  machineView.show(step, Math.abs(position - previous) === 1);
  showOutput(printed);
  editor?.postMessage({ running: step.line });
}

/** @param {number} wanted */
function seek(wanted) {
  pause();
  show(wanted);
}

function seekPreviousPrint() {
  const earlier = run.steps[position - 1]?.printed ?? 0;
  seek(earlier > 0 ? stepOfPrint(earlier - 1) : 0);
}

function pause() {
  clearTimeout(playTimer);
  playTimer = undefined;
  byId("play").ariaPressed = "false";
}

function play() {
  show(position === run.steps.length - 1 ? 0 : position + 1);
  byId("play").ariaPressed = "true";
  playTimer = setTimeout(play, Number(speedMenu.value));
  if (position === run.steps.length - 1) pause();
}

/** @type {{button?: string, key: string, act: () => void}[]} */
const ACTIONS = [
  { button: "first", key: "Home", act: () => seek(0) },
  { button: "back", key: "ArrowLeft", act: () => seek(position - 1) },
  { button: "play", key: " ", act: () => (playTimer === undefined ? play() : pause()) },
  { button: "forward", key: "ArrowRight", act: () => seek(position + 1) },
  { button: "last", key: "End", act: () => seek(Infinity) },
  { key: "Shift+ArrowLeft", act: seekPreviousPrint },
  { key: "Shift+ArrowRight", act: () => seek(stepOfPrint(run.steps[position].printed)) },
];

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Space opens a menu, and presses a button that was reached by keyboard.
  if (event.key === " " && document.querySelector("select:focus, button:focus")) return;
  const action = ACTIONS.find(({ key }) => key === (event.shiftKey ? "Shift+" : "") + event.key);
  if (!action) return;
  event.preventDefault();
  action.act();
}

/** @param {MouseEvent} event */
function onClick({ target, detail: clicks }) {
  if (!(target instanceof Element) || getSelection()?.isCollapsed === false) return;
  // Left with the focus, a clicked button would take the next Space for itself.
  if (clicks > 0) target.closest("button")?.blur();
  const clicked = target.closest("[data-line], [data-print]");
  if (!(clicked instanceof HTMLElement)) return;
  const line = Number(clicked.dataset.line);
  if (clicked.dataset.print) seek(stepOfPrint(Number(clicked.dataset.print)));
  else if (editor) editor.postMessage({ jump: line });
  else if (clicked.matches(".chip")) sourceView.point(line);
  else seekLine(line);
}

/** @param {number} line Goes to the next step on this line, wrapping round at the end. */
function seekLine(line) {
  const visits = run.steps.flatMap((step, index) => (step.line === line ? [index] : []));
  seek(visits.find((index) => index > position) ?? visits[0] ?? position);
}

/** @param {MessageEvent<EditorMessage>} event */
function onEditorMessage({ data: message }) {
  byId("stale").hidden = "data" in message;
  if ("data" in message) load(message.data);
  else byId("stale").textContent = `Showing an earlier version of the file: ${message.stale}`;
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

for (const { button, act } of ACTIONS) if (button) byId(button).addEventListener("click", act);
slider.addEventListener("input", () => seek(slider.valueAsNumber));
hostMenu.addEventListener("change", openHost);
outcomeMenu.addEventListener("change", openRun);
timelineMenu.addEventListener("change", () => {
  seek(0);
  openTimeline(0);
});
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("keydown", onKey);
document.addEventListener("click", onClick);

load(data);
if (editor) {
  byId("theme").hidden = true;
  window.addEventListener("message", onEditorMessage);
  editor.postMessage({ ready: true });
}
