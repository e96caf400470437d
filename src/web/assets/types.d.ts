// What the page reads of the API's answers. `/api/v1/openapi.json` describes them in full.

interface Session {
  id: string;
  tool: string;
  relation: "fork" | "subagent" | "approval_review" | "moved" | "copy" | null;
  project: string | null;
  cwd: string | null;
  branch: string | null;
  title: string;
  started_at: string;
  updated_at: string;
  messages: number;
  prompts: number;
  source: "present" | "deleted";
  partial: boolean;
  model?: string | null;
  cost?: number | null;
  automated: boolean;
}

interface SessionDetails {
  session: Session;
  parent: Session | null;
  subagents: Session[];
  forks: Session[];
  artifacts: { name: string; message: string }[];
  resume: string | null;
  resume_in_tool: string | null;
  resume_obstacle: string | null;
}

type MessageKind = "user" | "assistant" | "reasoning" | "tool_call" | "tool_result" | "summary" | "injected";

type ProseNode = string | { tag: keyof HTMLElementTagNameMap; value?: string; children: ProseNode[] };

type Change = "created" | "changed" | "removed";

interface Message {
  id: string;
  kind: MessageKind;
  text: string;
  at: string;
  tool?: string;
  call?: string;
  action?: string;
  exit_code?: number;
  rewound?: boolean;
  clipped: boolean;
  files?: { path: string; change: Change }[];
  words?: string[];
  tree?: ProseNode[];
}

interface MessagePage {
  messages: Message[];
  offset: number;
  total: number;
}

interface Match {
  session: string;
  message: string;
}

interface Hit extends Match {
  kind: MessageKind;
  snippet: string;
  marks: [number, number][];
}

interface SearchResult {
  session: Session;
  matches: number;
  matches_with_copies?: number;
  hits: Hit[];
}

interface ItemHit extends Item {
  project: string;
  marks: [number, number][];
}

interface Found {
  match: "all" | "partial" | "none";
  results: SearchResult[];
  events: ItemHit[];
  more: boolean;
  period: { words: string; since: string; until: string } | null;
  did_you_mean: string | null;
  fix: Fix | null;
  nearest?: SearchResult[];
  meaning?: { sessions: number; embedded: number; problem?: string };
}

interface Facet {
  value: string;
  sessions: number;
}

type FacetName = "project" | "tool" | "branch" | "machine" | "since";

interface Facets extends Record<FacetName, Facet[]> {
  deleted: number;
}

interface ProjectSummary {
  project: string;
  tools: Record<string, number>;
  latest: Session;
}

interface ProjectList {
  projects: ProjectSummary[];
  without_sessions: { project: string; latest: Item }[];
}

/** An event. The name `Event` is the browser's. */
interface Item {
  id: string;
  kind: string;
  text: string;
  status: string | null;
  cause?: string;
  origin: "derived" | "recorded";
  author: "person" | "agent" | "tool";
  tool: string | null;
  session: string | null;
  message: string | null;
  at: string;
  outcome?: "pass" | "fail";
  failing?: string[];
  passed?: number;
  failed?: number;
  /** The memory file that it was read from. */
  source?: string;
  needs_person?: boolean;
}

interface Day {
  day: string;
  tools: Record<string, number>;
}

interface Overview {
  project: string;
  sessions: number;
  decisions: Item[];
  open: Item[];
  closed: Item[];
  tests: Item[];
  files: { path: string; changes: number }[];
  days: Day[];
}

type ContextList =
  "goals" | "rules" | "decisions" | "changes" | "discoveries" | "todos" | "bugs" | "blockers" | "tests" | "files";

interface Context extends Record<ContextList, Item[]> {
  goal: Item | null;
  state: Item | null;
  next_action: Item | null;
  work: { goal: Item }[];
  conflicts: { earlier: Item; later: Item }[];
  markdown: string;
}

interface Totals {
  sessions: number;
  messages: number;
  archive_only: number;
  last_sync: string | null;
}

interface ToolStatus extends Totals {
  id: string;
  state: "ok" | "unreadable" | "pending" | "empty" | "not_found" | "disabled";
  places: { path: string; exists: boolean }[];
  unreadable: { path: string; message: string }[];
  damaged: { path: string; message: string }[];
  faulty_logs: FaultyLog[];
  unknown_types: Record<string, number>;
}

interface FaultyLog {
  path: string;
  session: string | null;
  damaged_records: number;
  unfinished_since: string | null;
}

interface Status extends Totals {
  data: string;
  archive_bytes: number;
  alerts: { message: string; fix: string }[];
  tools: ToolStatus[];
}

interface Revision {
  revision: string;
  syncing: boolean;
  problem: string | null;
}

/** What fills the third column. It lasts while the address names the same session, project or page. */
interface View {
  element: HTMLElement;
  /** Called once it is on the page, and after each change of address. `place` is given on a return to an address. */
  update(place?: unknown): Promise<void>;
  /** Where the reader is, to be kept in the browser's history. */
  place?(): unknown;
  /** Called after each change to the archive. */
  refresh(): Promise<void>;
  /** What its keys do, by the names in `keys.js`. */
  commands?: Record<string, () => unknown>;
}
