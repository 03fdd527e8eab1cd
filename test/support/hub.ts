/* What a forge holds, in GitHub's shapes. The fake GitHub serves it over HTTP, and the in-memory forge reads it directly. */
export const BOT = 'github-actions[bot]';

export const userOf = (login) => ({ login, id: 7, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

/** The repository acme/shop, whose git remote is the bare repository at `remote`. A test plays the people through it. */
export function createHub(url, remote?) {
  let clock = Date.parse('2026-01-01T00:00:00Z');

  /** Each kind of comment is numbered by itself, as on GitHub. */
  function written(kind, number, login, body) {
    const at = hub.wait(1);
    const id = 1000 + hub.issues.flatMap((issue) => issue[kind]).length + hub.deleted;
    const html_url = `${url}/acme/shop/issues/${number}#${kind}-${id}`;
    return { id, node_id: `${kind}_${id}`, html_url, user: userOf(login), body, created_at: at, updated_at: at };
  }
  const add = (kind, number, value) => hub.issues[number - 1][kind][hub.issues[number - 1][kind].push(value) - 1];

  const hub = {
    url,
    remote,
    roles: { approver: 'admin', writer: 'write', colleague: 'maintain' },
    /** `{ 'acme/core': { approver: 'active' } }` */
    teams: {},
    /** `[login, state]` for each review of the run's Environments. */
    reviews: [],
    /** CI runs, newest first: `{ id, head_sha, path, jobs: [{ name, failedStep?, log }] }`. */
    runs: [],
    /** Other repositories' files, by `owner/repo/path@ref`. */
    files: {},
    /** `{ on: /POST/, status, message?, headers? }`, each for one request. */
    faults: [],
    requests: [],
    reactions: [],
    issues: [],
    deleted: 0,
    /** These three go by `node_id`. */
    edits: new Map(),
    hidden: new Set(),
    resolved: new Set(),

    wait(seconds) {
      clock += seconds * 1000;
      return new Date(clock).toISOString().replace('.000', '');
    },
    /** Opens an issue, or with `head` and `base` a pull request, and gives its number. */
    open(login, fields = {}) {
      const number = hub.issues.length + 1;
      const blank = { title: 'Title', body: '', state: 'open', comments: [], reviews: [], inline: [] };
      return hub.issues.push({ number, user: userOf(login), ...blank, ...fields });
    },
    say: (number, login, body) => add('comments', number, written('comments', number, login, body)),
    review(number, login, body, state = 'COMMENTED') {
      const { created_at, updated_at, ...review } = written('reviews', number, login, body);
      return add('reviews', number, { ...review, state, submitted_at: created_at });
    },
    /** A comment on the diff, at `{ path, line }` or in reply to another. */
    annotate(number, login, body, { id, path, line = 1 }) {
      const place = { path, line, diff_hunk: `@@ -${line} +${line} @@\n+a line of ${path}`, in_reply_to_id: id };
      return add('inline', number, { ...written('inline', number, login, body), ...place });
    },
    /** An edit in the comment's first second leaves its timestamps equal. */
    edit(comment, body, { atOnce = false } = {}) {
      const at = atOnce ? comment.created_at : hub.wait(1);
      Object.assign(comment, { body }, comment.created_at && { updated_at: at });
      hub.edits.set(comment.node_id, at);
    },
    delete(number, comment) {
      hub.issues[number - 1].comments = hub.issues[number - 1].comments.filter((one) => one !== comment);
      hub.deleted++;
    },
    /** A reaction, or hiding a comment, moves `updated_at` with no edit. */
    touch: (comment) => Object.assign(comment, { updated_at: hub.wait(1) }),
    find: (matches) => hub.issues.flatMap((one) => [...one.comments, ...one.reviews, ...one.inline]).find(matches),
    last: (number) => hub.issues[number - 1].comments.at(-1),
    /** Records a request, and gives the fault that it meets. */
    faultFor(request) {
      hub.requests.push(request);
      const index = hub.faults.findIndex((fault) => fault.on.test(request));
      return index < 0 ? undefined : hub.faults.splice(index, 1)[0];
    },
  };
  return hub;
}
