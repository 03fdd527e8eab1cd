import fs from 'node:fs';
import { expect, test } from 'vitest';
import { trustedPath } from '../../src/os/env.ts';
import { probeSandbox, remedyFor } from '../../src/sandbox/probe.ts';
import { scratch } from '../support/scratch.ts';
import { needSandbox } from './support.ts';

test('finds a working bubblewrap, unless told not to look', async (context) => {
  await needSandbox(context);
  expect(await probeSandbox('required', process.env)).toEqual({ level: 'bubblewrap' });
  expect(await probeSandbox('off', process.env)).toEqual({ level: 'none' });
});

test('says whether bubblewrap is missing or failing', async () => {
  const PATH = scratch();
  expect(await probeSandbox('auto', { PATH })).toEqual({ level: 'none', problem: expect.stringContaining('PATH') });
  fs.writeFileSync(`${PATH}/bwrap`, '#!/bin/sh\necho "bwrap: no permission" >&2; exit 1\n', { mode: 0o755 });
  expect((await probeSandbox('auto', { PATH })).problem).toContain('(bwrap: no permission)');
});

test.for([
  [{ platform: 'darwin', installed: false }, /^The sandbox needs Linux/],
  [{ installed: false, apparmor: true }, /apt-get install bubblewrap.*AppArmor/],
  [{ container: true }, /seccomp=unconfined/],
  [{}, /max_user_namespaces/],
])('gives the remedy for %j', ([host, remedy]) => {
  expect(remedyFor({ platform: 'linux', installed: true, ...host })).toMatch(remedy);
});

test("the runner's own PATH has no folder that an agent could fill", () => {
  const workspace = scratch();
  const PATH = `${workspace}/bin:/a/node_modules/.bin:.::bin:/usr/bin`;
  expect(trustedPath({ PATH }, workspace)).toBe('/usr/bin');
});
