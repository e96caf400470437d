// The pages that look back, by their paths.

import { blameView } from "./blame.js";
import { projectsView } from "./projects.js";
import { reportView } from "./report.js";
import { usageView } from "./usage.js";

/** @type {Record<string, () => View>} */
export const LOOK_BACK = { "/usage": usageView, "/report": reportView, "/projects": projectsView, "/blame": blameView };
