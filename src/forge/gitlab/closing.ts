/** GitLab's default closing pattern, up to the issue: `#1`, `group/project#1`, an address, or Jira's `ABC-1`. */
const CLOSING =
  /\b((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):?) +(?=(?:issues? +)?\S{0,500}[#/:-]\d)/gi;

/**
 * GitLab looks for "Fixes #1" in a description's raw text, code included, and closes that issue on merging. It wants a
 * plain space, so one that does not break disarms it. Only the first line is the runner's own, and may close an issue.
 */
export const closingOnFirstLineOnly = (description: string): string =>
  description.replace(/\n.*/s, (rest) => rest.replace(CLOSING, '$1\u00a0'));
