// What `data` in mod.rs produces. analysis/src/report/recording.rs documents the fields.

interface PageData {
  name: string;
  source: string;
  highlight: boolean;
  /** The file's own host first. */
  recordings: Recording[];
}

type Host = "node" | "browser" | "node10";

interface Recording {
  host: Host;
  timelines: Timeline[];
}

interface Timeline {
  name: string | null;
  line: number;
  runs: Run[];
}

interface Run {
  steps: Step[];
  output: OutputLine[];
  cut: string | null;
  /** What ended the program before its work was done. */
  ending: string | null;
}

interface Step {
  line: number | null;
  phase: string;
  clock: number;
  stack: Entry[];
  queues: { queue: string; waiting: boolean; jobs: Entry[] }[];
  printed: number;
}

interface Entry {
  label: string;
  line: number | null;
}

interface OutputLine {
  line: number;
  text: string;
  queue: string;
}

/** What the VS Code panel posts after an edit: fresh data, or why there is none. */
type EditorMessage = { data: PageData } | { stale: string };

/** What the page posts to VS Code: that it has loaded, the line that is running, or a line to go to. */
type PageMessage = { ready: true } | { running: number | null } | { jump: number };

/** Defined only inside a VS Code webview. */
declare const acquireVsCodeApi: (() => { postMessage(message: PageMessage): void }) | undefined;
