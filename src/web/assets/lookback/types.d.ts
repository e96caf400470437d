// What the pages that look back read of the API's answers.

interface Quote {
  message: string;
  text: string;
}

interface BlameSource {
  session: Session | null;
  subagent: string | null;
  message: string | null;
  evidence: "edit" | "commit" | null;
  at: string | null;
  request: Quote | null;
  reason: Quote | null;
}

interface BlameSpan extends BlameSource {
  path: string;
  from: number;
  to: number;
  commit: string | null;
  subject: string | null;
}

interface Blame {
  spans: BlameSpan[];
  committer: BlameSource | null;
}

interface ProjectTotals extends ProjectSummary {
  name: string;
  updated_at: string;
  sessions: number;
  open: number;
  bytes: number;
}

interface FixRun {
  command: string;
  message: string;
  at: string;
}

interface Fix {
  session: string;
  error: string;
  failed: FixRun;
  passed: FixRun;
  changes: { message: string; path: string | null; text: string }[];
  more_changes: number;
  reason: Quote | null;
}

interface UsageTotals {
  input: number | null;
  output: number | null;
  cache_read: number | null;
  cache_write: number | null;
  cost: number | null;
}

interface UsageRow extends UsageTotals {
  labels: string[];
  tool?: string;
  project?: string | null;
  session?: string;
}

interface Usage {
  rows: UsageRow[];
  total: UsageTotals;
  unpriced: string[];
  uncounted: Record<string, number>;
}

interface ProjectReport {
  project: string | null;
  name: string;
  sessions: number;
  cost: number | null;
  asked: Item[];
  finished: Item[];
  commits: Item[];
  open: Item[];
}

/** The name `Report` is the browser's. */
interface WorkReport {
  since: string | null;
  until: string | null;
  projects: ProjectReport[];
  cost: number | null;
  markdown: string;
}
