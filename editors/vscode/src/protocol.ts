// What looplens adds to the Language Server Protocol. docs/protocol.md describes each message.

import type { Range } from "vscode-languageclient";

export type Host = "node" | "browser" | "node10";

export interface Print {
  line: number;
  range: Range;
  text: string | null;
  queue: string;
  first: number;
  last: number;
  maybe: boolean;
  repeats: boolean;
}

export interface Timeline {
  name: string | null;
  range: Range;
  complete: boolean;
  reason?: string;
  prints: Print[];
}

/** The result of each request. All of them take `{ textDocument }`. */
export interface Results {
  "looplens/order": { timelines: Timeline[]; text: string };
  "looplens/page": { html: string };
  "looplens/steps": unknown;
}

/** The parameters of the `looplens/status` notification. */
export interface Status {
  uri: string;
  host: Host;
}
