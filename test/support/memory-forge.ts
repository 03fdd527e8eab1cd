import { ForgeError } from '../../src/forge/error.ts';
import { commentOf, inlineOf, personOf, reviewOf } from '../../src/forge/github/records.ts';
import { BOT } from './hub.ts';
import { git } from './scratch.ts';

/** A `Forge` with no server. Its requests, for `hub.requests` and `hub.faults`, are its methods' names, as in `role writer`. */
export function memoryForge(hub) {
  function found(id) {
    if (hub.issues[id - 1]) return hub.issues[id - 1];
    throw new ForgeError(404, `There is no issue ${id}.`);
  }
  const stored = ({ handle }) => hub.find((one) => one.node_id === handle);
  const pullOf = ({ number, state, head, base, fork = false }) => ({
    ...{ id: number, url: `${hub.url}/acme/shop/pull/${number}`, open: state === 'open', fork, base },
    defaultBranch: 'main',
    head: {
      branch: head,
      commit: git(hub.remote, 'rev-parse', fork ? `refs/pull/${number}/head` : head),
      isDefault: head === 'main',
    },
  });
  const openFrom = (branch) => hub.issues.find(({ head, state }) => head === branch && state === 'open');

  const methods = {
    issue({ id }) {
      const { title, body, state, user, head } = found(id);
      const about = { url: `${hub.url}/acme/shop/issues/${id}`, author: personOf(user), open: state === 'open' };
      return { kind: head ? 'pull' : 'issue', id, title, body, ...about, pull: head && pullOf(found(id)) };
    },
    openIssue: (text) => ({ kind: 'issue', id: hub.open(BOT, text) }),
    comments({ id }) {
      const { comments, reviews, inline } = found(id);
      const onDiff = inline.map((raw) => {
        const first = raw.in_reply_to_id ?? raw.id;
        return inlineOf(raw, { discussion: `${first}`, line: raw.line, resolved: hub.resolved.has(`inline_${first}`) });
      });
      const reviewed = reviews.flatMap((raw) => reviewOf({ ...raw, updated_at: hub.edits.get(raw.node_id) }));
      return [...comments.map(commentOf), ...reviewed, ...onDiff].sort((a, b) => a.created.localeCompare(b.created));
    },
    edited: ({ handle }) => hub.edits.has(handle),
    post: ({ id }, body) => commentOf(hub.say(id, BOT, body)),
    replyTo: ({ id }, { inline }, body) => hub.annotate(id, BOT, body, { ...inline, id: Number(inline.discussion) }),
    supersede: (_, { handle }) => hub.hidden.add(handle),
    acknowledge: (_, comment) => hub.reactions.push(stored(comment).id),
    role: (login) => hub.roles[login] ?? 'read',
    inTeam: (team, login) => hub.teams[team]?.[login] === 'active',
    releasedBy: () => hub.reviews.filter(([, state]) => state === 'approved').map(([login]) => ({ login, bot: false })),
    failedJobs: ({ run, commit }, most) =>
      hub.runs
        .filter(({ id, head_sha }) => id === run || head_sha === commit)
        .flatMap(({ id, jobs }) => jobs.map((job) => ({ ...job, url: `${hub.url}/acme/shop/actions/runs/${id}` })))
        .flatMap(({ failedStep, ...job }) => (failedStep ? { ...job, step: failedStep } : []))
        .slice(0, most),
    readFile(repository, path, ref) {
      const content = hub.files[`${repository}/${path}@${ref}`];
      if (content) return Buffer.from(content);
      throw new ForgeError(404, `There is no ${path}.`);
    },
    openPullFrom: (branch) => openFrom(branch) && pullOf(openFrom(branch)),
    propose: (head, base, text) => pullOf(Object.assign(openFrom(head) ?? found(hub.open(BOT, { head, base })), text)),
  };

  const asRequests = Object.entries(methods).map(([name, method]) => [
    name,
    async (...args) => {
      const fault = hub.faultFor([name, ...args.filter((arg) => typeof arg === 'string').slice(0, 1)].join(' '));
      if (fault) throw new ForgeError(fault.status, `${name} failed: ${fault.status}.`);
      return method(...args);
    },
  ]);
  const local = { key: ({ id }) => `${id}`, sanitize: (text) => text, pushRisks: () => [], planFooter: () => '' };
  return { ...Object.fromEntries(asRequests), ...local };
}
