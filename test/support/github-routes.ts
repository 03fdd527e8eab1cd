/* The fake GitHub's API. A route gives `[status, body, headers?]`. */
import { commitRoutes } from './github-commits.ts';
import { BOT, userOf } from './hub.ts';
import { git } from './scratch.ts';

export const REPO = '/repos/{owner}/{repo}';
const NOT_FOUND = [404, { message: 'Not Found' }];
const PERMISSIONS = { triage: 'read', maintain: 'write', custom: 'write' };

/** The scopes of which a job's token needs one, by GitHub's table of permissions. None are needed for the rest. */
const SCOPES = [
  [/\/issues\/(\{issue_number\}\/comments|comments\/\{comment_id\})$/, ['issues', 'pull-requests']],
  [/\/labels$/, ['issues', 'pull-requests']],
  [/\/issues/, ['issues']],
  [/\/pulls/, ['pull-requests']],
  [/\/actions\//, ['actions']],
  [/\/(git|contents)\//, ['contents']],
];

export const scopesFor = (route) => SCOPES.find(([pattern]) => pattern.test(route))?.[1];

export function graphql(hub, { query, variables: { id } }) {
  const lastEditedAt = (node) => hub.edits.get(node) ?? null;
  if (query.includes('minimizeComment')) {
    hub.hidden.add(hub.touch(hub.find((one) => one.node_id === id)).node_id);
    return { minimizeComment: { clientMutationId: null } };
  }
  if (!query.includes('reviewThreads')) return { node: { lastEditedAt: lastEditedAt(id) } };
  const { reviews, inline } = hub.issues[id - 1];
  const threads = inline
    .filter((one) => !one.in_reply_to_id)
    .map(({ node_id }) => ({ isResolved: hub.resolved.has(node_id), comments: { nodes: [{ id: node_id }] } }));
  const edits = reviews.map(({ node_id }) => ({ id: node_id, lastEditedAt: lastEditedAt(node_id) }));
  return { repository: { pullRequest: { reviews: { nodes: edits }, reviewThreads: { nodes: threads } } } };
}

function ciRoutes(hub) {
  const conclusion = (failed) => (failed ? 'failure' : 'success');
  const runJson = ({ jobs, ...run }) => ({ ...run, conclusion: conclusion(jobs.some((job) => job.failedStep)) });
  const jobsOf = ({ id, jobs }) =>
    jobs.map(({ name, failedStep }, index) => ({
      ...{ id: id * 100 + index, name, conclusion: conclusion(failedStep) },
      html_url: `${hub.url}/acme/shop/actions/runs/${id}/job/${id * 100 + index}`,
      steps: ['Set up job', failedStep].flatMap((step, at) => (step ? { name: step, conclusion: conclusion(at) } : [])),
    }));
  return {
    [`GET ${REPO}/actions/runs`]: (_, __, query) => [
      200,
      { workflow_runs: hub.runs.filter((run) => run.head_sha === query.get('head_sha')).map(runJson) },
    ],
    [`GET ${REPO}/actions/runs/{run_id}/jobs`]: ([id]) => {
      const jobs = jobsOf(hub.runs.find((run) => run.id === Number(id)));
      return [200, { total_count: jobs.length, jobs }];
    },
    [`GET ${REPO}/actions/jobs/{job_id}/logs`]: ([id]) => [302, undefined, { location: `${hub.url}/logs/${id}` }],
    [`GET ${REPO}/actions/runs/{run_id}/approvals`]: () => [
      200,
      hub.reviews.map(([login, state]) => ({ state, user: userOf(login) })),
    ],
  };
}

export function routesOf(hub) {
  const issueOf = (number) => hub.issues[number - 1];
  const issueJson = ({ number, title, body, state, user, head }) => ({
    ...{ number, title, body, state, user, html_url: `${hub.url}/acme/shop/issues/${number}` },
    pull_request: head && {},
  });
  const end = (ref, at, id) => ({ ref, sha: git(hub.remote, 'rev-parse', at), repo: { id, default_branch: 'main' } });
  const pullJson = ({ number, title, body, state, user, head, base, fork }) => ({
    ...{ number, title, body, state, user, html_url: `${hub.url}/acme/shop/pull/${number}` },
    head: end(head, fork ? `refs/pull/${number}/head` : head, fork ? 2 : 1),
    base: end(base, base, 1),
  });
  const tooLong = ({ body }) => body.length > 65_536 && [422, { message: 'Body is too long', documentation_url: '' }];
  const react =
    (kind) =>
    ([id], { content }) => {
      const comment = hub.find((one) => one.id === Number(id) && one.node_id.startsWith(kind));
      hub.reactions.push(hub.touch(comment).id);
      return [201, { content }];
    };

  return {
    [`GET ${REPO}/issues/{issue_number}`]: ([n]) => (issueOf(n) ? [200, issueJson(issueOf(n))] : NOT_FOUND),
    [`POST ${REPO}/issues`]: (_, body) => [201, issueJson(issueOf(hub.open(BOT, body)))],
    [`GET ${REPO}/issues/{issue_number}/comments`]: ([n]) => [200, issueOf(n).comments],
    [`POST ${REPO}/issues/{issue_number}/comments`]: ([n], body) => tooLong(body) || [201, hub.say(n, BOT, body.body)],
    [`POST ${REPO}/issues/comments/{comment_id}/reactions`]: react('comments'),
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: ([id], { body }) => {
      const comment = hub.find((one) => one.node_id === `comments_${id}`);
      hub.edit(comment, body);
      return [200, comment];
    },
    [`GET ${REPO}/collaborators/{username}/permission`]: ([login]) => {
      const role = hub.roles[login] ?? 'read';
      return [200, { role_name: role, permission: PERMISSIONS[role] ?? role }];
    },
    'GET /orgs/{org}/repos': () => [
      200,
      Object.entries({ ...hub.archived, shop: false }).map(([name, archived]) => ({
        ...{ name, archived, full_name: `acme/${name}`, clone_url: `${hub.url}/acme/${name}.git` },
        owner: userOf('acme'),
      })),
    ],
    'GET /orgs/{org}/teams/{team_slug}/memberships/{username}': ([org, slug, login]) => {
      const state = hub.teams[`${org}/${slug}`]?.[login];
      return state ? [200, { state }] : NOT_FOUND;
    },
    [`GET ${REPO}/pulls`]: (_, __, query) => [
      200,
      hub.issues.filter(({ head, state }) => `acme:${head}` === query.get('head') && state === 'open').map(pullJson),
    ],
    [`GET ${REPO}/pulls/{pull_number}`]: ([n]) => [200, pullJson(issueOf(n))],
    [`POST ${REPO}/pulls`]: (_, body) =>
      hub.issues.some(({ head, base, state }) => head === body.head && base === body.base && state === 'open')
        ? [422, { message: 'A pull request already exists', documentation_url: '' }]
        : tooLong(body) || [201, pullJson(issueOf(hub.open(BOT, body)))],
    [`PATCH ${REPO}/pulls/{pull_number}`]: ([n], body) => [200, pullJson(Object.assign(issueOf(n), body))],
    [`GET ${REPO}/pulls/{pull_number}/reviews`]: ([n]) => [200, issueOf(n).reviews],
    [`GET ${REPO}/pulls/{pull_number}/comments`]: ([n]) => [200, issueOf(n).inline],
    [`POST ${REPO}/pulls/{pull_number}/comments/{comment_id}/replies`]: ([n, id], { body }) => {
      const first = issueOf(n).inline.find((one) => one.id === Number(id) && !one.in_reply_to_id);
      return first ? [201, hub.annotate(n, BOT, body, first)] : NOT_FOUND;
    },
    [`POST ${REPO}/pulls/comments/{comment_id}/reactions`]: react('inline'),
    [`POST ${REPO}/issues/{issue_number}/labels`]: ([n], { labels }) => {
      issueOf(n).labels = labels;
      return [200, []];
    },
    [`POST ${REPO}/pulls/{pull_number}/requested_reviewers`]: ([n], body) => [
      201,
      pullJson(Object.assign(issueOf(n), body)),
    ],
    ...commitRoutes(hub),
    ...ciRoutes(hub),
  };
}
