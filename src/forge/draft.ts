const MARKS = /^(?:\s*(?:(?:draft|wip):|\[(?:draft|wip)\]|\(draft\)))+\s*/i;

/** On GitLab and Gitea the start of its title makes a pull request a draft, so a new title must keep that. */
export const draftMarkOf = (title: string): string => MARKS.exec(title)?.[0] ?? '';
