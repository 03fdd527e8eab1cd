/* The part of GitLab's REST API that the runner uses, under the paths of GitLab's own description. */
import { git } from './scratch.ts';

const PROJECT = '/projects/{id}';
const NOT_FOUND = [404, { message: '404 Not found' }];
const KINDS = { issues: 'issue', merge_requests: 'pull' };

const found = (value, status = 200) => (value ? [status, value] : NOT_FOUND);
const brief = ({ id, username, state }) => ({ id, username, state });

function threadRoutes(lab, path) {
  const at = `${PROJECT}/${path}/{iid}`;
  const threadAt = (iid) => ({ kind: KINDS[path], id: Number(iid) });
  const notesOf = (iid) => lab.thread(threadAt(iid))?.notes;
  const noteAt = (iid, id) => notesOf(iid)?.find((note) => note.id === Number(id));
  return {
    [`GET ${at}`]: ([, iid]) => found(lab.thread(threadAt(iid)) && threadJson(lab, lab.thread(threadAt(iid)))),
    [`GET ${at}/discussions`]: ([, iid]) => {
      const ids = notesOf(iid) && [...new Set(notesOf(iid).map((note) => note.discussion))];
      const within = (id) => notesOf(iid).filter((note) => note.discussion === id);
      return found(ids?.map((id) => ({ id, notes: within(id).map(noteJson) })));
    },
    [`POST ${at}/notes`]: ([, iid], { body }) => [201, noteJson(lab.say(threadAt(iid), lab.self, body))],
    [`PUT ${at}/notes/{note_id}`]: ([, iid, id], { body }) => [200, noteJson(lab.edit(noteAt(iid, id), body))],
    [`POST ${at}/discussions/{discussion_id}/notes`]: ([, iid, discussion], { body }) => {
      const { position } = notesOf(iid).find((note) => note.discussion === discussion);
      return [201, noteJson(lab.say(threadAt(iid), lab.self, body, { discussion, position }))];
    },
    [`GET ${at}/notes/{note_id}/award_emoji`]: ([, iid, id]) => found(noteAt(iid, id)?.awards),
    [`POST ${at}/notes/{note_id}/award_emoji`]: ([, iid, id], { name }) =>
      found(lab.react(noteAt(iid, id), lab.self, name), 201),
  };
}

const noteJson = ({ discussion, awards, editor, author, ...note }) => ({ ...note, author: brief(author) });

function threadJson(lab, { kind, notes, author, fork, ...fields }) {
  const common = { ...fields, author: brief(author) };
  if (kind === 'issue') return { ...common, web_url: `${lab.projectUrl}/-/issues/${fields.iid}` };
  const head = fork ? `refs/merge-requests/${fields.iid}/head` : fields.source_branch;
  return {
    ...{ ...common, web_url: `${lab.projectUrl}/-/merge_requests/${fields.iid}` },
    ...{ source_project_id: fork ? 43 : 42, target_project_id: 42, sha: git(lab.remote, 'rev-parse', head) },
  };
}

export function routesOf(lab) {
  const project = {
    ...{ id: 42, path_with_namespace: lab.path, default_branch: 'main', archived: false },
    ...{ web_url: lab.projectUrl, http_url_to_repo: `${lab.projectUrl}.git` },
  };
  const userAt = (id) => lab.users.find((user) => user.id === Number(id));
  const member = (levels, id) => {
    const user = userAt(id);
    return found(levels?.[user.username] && { ...brief(user), access_level: levels[user.username] });
  };
  const created = (kind, fields) => [201, threadJson(lab, lab.thread(lab.open(kind, lab.self, fields)))];
  const pipelineAt = (id) => lab.pipelines.find((pipeline) => pipeline.id === Number(id));

  return {
    ...threadRoutes(lab, 'issues'),
    ...threadRoutes(lab, 'merge_requests'),
    [`GET ${PROJECT}`]: () => [200, project],
    [`POST ${PROJECT}/issues`]: (_, body, query) => created('issue', { ...Object.fromEntries(query), ...body }),
    [`POST ${PROJECT}/merge_requests`]: (_, body) => created('pull', body),
    [`PUT ${PROJECT}/merge_requests/{iid}`]: ([, iid], { description, ...fields }) => {
      const thread = lab.thread({ kind: 'pull', id: Number(iid) });
      return [
        200,
        threadJson(lab, Object.assign(thread, fields, description && { description: lab.stored(description) })),
      ];
    },
    [`GET ${PROJECT}/merge_requests`]: (_, __, query) => {
      const fits = (one) => [...query].every(([key, value]) => /page$/.test(key) || one[key] === value);
      return [200, lab.threads.pull.filter(fits).map((one) => threadJson(lab, one))];
    },
    [`GET ${PROJECT}/events`]: (_, __, query) => {
      const notes = [...lab.threads.issue, ...lab.threads.pull].flatMap((thread) => thread.notes);
      const recent = notes.filter((note) => !note.system && note.created_at.slice(0, 10) > query.get('after'));
      return [200, recent.sort((a, b) => a.id - b.id).map((note) => ({ note: noteJson(note) }))];
    },
    [`GET ${PROJECT}/members/all/{user_id}`]: ([, id]) => member(lab.levels, id),
    [`GET ${PROJECT}/pipelines`]: (_, __, query) => {
      const newestFirst = lab.pipelines.filter(({ sha }) => sha === query.get('sha')).toReversed();
      return [200, newestFirst.map(({ jobs, ...pipeline }) => pipeline)];
    },
    [`GET ${PROJECT}/pipelines/{pipeline_id}/jobs`]: ([, id], _, query) => {
      const jobs = pipelineAt(id).jobs.filter(({ status }) => status === query.get('scope'));
      return [200, jobs.map(({ log, ...job }) => ({ ...job, web_url: `${lab.projectUrl}/-/jobs/${job.id}` }))];
    },
    [`GET ${PROJECT}/jobs/{job_id}/trace`]: ([, id]) =>
      found(lab.pipelines.flatMap(({ jobs }) => jobs).find((job) => job.id === Number(id)).log),
    'GET /groups/{id}/members/all/{user_id}': ([group, id]) => member(lab.groups[group], id),
    'GET /groups/{id}/projects': ([group], _, query) => {
      const below = lab.path.startsWith(`${group}/`) && lab.path.slice(group.length + 1);
      const listed = !below || (below.includes('/') && query.get('include_subgroups') !== 'true') ? [] : [project];
      return found(below && [...listed, { ...project, id: 44, path_with_namespace: `${group}/old`, archived: true }]);
    },
    'GET /users/{id}/projects': () => NOT_FOUND,
    'GET /users': (_, __, query) => [200, lab.users.filter((one) => one.username === query.get('username')).map(brief)],
    'GET /users/{id}': ([id]) => found(userAt(id)),
    'GET /user': () => [200, lab.user(lab.self)],
    'GET /personal_access_tokens/self': () => [200, { scopes: lab.scopes }],
  };
}
