import path from 'node:path';
import { expect, test } from 'vitest';
import { submit } from '../support/cli.ts';
import { stage } from '../support/library.ts';
import { project } from '../support/project.ts';
import { git, scratch } from '../support/scratch.ts';

test('edit refuses a path outside the sparse checkout, or in a submodule that is not checked out', async () => {
  const { root, script } = project({}, { 'out/b': 'b', '.gitmodules': '[submodule "a"]\n\tpath = sub\n' });
  git(root, 'update-index', '--add', '--cacheinfo', `160000,${git(root, 'rev-parse', 'HEAD')},sub`);
  git(root, 'commit', '-qm', 'Add a submodule');
  git(root, 'sparse-checkout', 'set', 'tests');
  script([submit({ paths: ['sum.sh'] })]);
  await stage(root, 'plan');
  const edit = (file) => stage(root, 'edit', ['--from', path.join(scratch({ 'e.yaml': { paths: [file] } }), 'e.yaml')]);
  expect(await edit('out/b')).toMatchObject({ code: 2, summary: expect.stringContaining('sparse checkout') });
  expect(await edit('sub/x')).toMatchObject({ code: 2, summary: expect.stringContaining('sub is a submodule') });
  expect((await edit('out/new')).status).toBe('planned');
});
