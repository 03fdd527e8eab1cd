import { expect, test } from 'vitest';
import { commentGrant } from '../../src/forge/approvals.ts';
import { planComment } from '../../src/forge/plan-comment.ts';
import { BOT, createHub } from '../support/hub.ts';
import { memoryForge } from '../support/memory-forge.ts';
import { somePlan } from '../support/plans.ts';

const PLAN = somePlan({ approve_with: '/runner approve' });
const APPROVE = `/runner approve ${PLAN.id}`;
const RULES = { permission: 'write', users: [], teams: [], count: 1, self: true };

/** A thread where `writer` asked for the plan. `verdict` gives who approved it, or why it is not approved. */
function thread(...layers) {
  const hub = createHub('http://forge.test');
  const forge = memoryForge(hub);
  const policy = (layers.length > 0 ? layers : [{}]).map((rules) => ({ approvals: { ...RULES, ...rules } }));
  hub.open('stranger');
  const grant = async () => commentGrant(forge, policy, await forge.comments({ id: 1 }), PLAN, ['writer']);
  return {
    hub,
    grant,
    show: (plan = PLAN) => hub.say(1, BOT, planComment(forge, plan)),
    say: (login, body) => hub.say(1, login, body),
    verdict: () => grant().then(({ by, reason }) => by ?? reason),
  };
}

test.each([
  ['edited', (hub, shown) => hub.edit(shown, shown.body.replace('src/a.js', 'README')), 'tampered'],
  ['edited and put back', (hub, shown) => hub.edit(shown, shown.body), 'tampered'],
  ['imitated by another workflow', (hub) => hub.say(1, BOT, `Harmless!\n\`${APPROVE}\``), 'tampered'],
  ['deleted', (hub, shown) => hub.delete(1, shown), 'missing'],
  ['reacted to', (hub, shown) => hub.touch(shown), ['approver']],
])('a plan whose comment was %s', async (_, meddle, expected) => {
  const { hub, show, say, verdict } = thread();
  meddle(hub, show());
  say('approver', APPROVE);
  expect(await verdict()).toEqual(expected);
});

test('only unedited approvals count, that came after the plan, one for each person who may give one', async () => {
  const { hub, show, say, verdict } = thread({ count: 2, self: false });
  say('colleague', APPROVE);
  show();
  for (const login of ['stranger', 'writer', 'helper[bot]']) {
    say(login, APPROVE);
    expect(await verdict()).toBe('unauthorized');
  }
  say('approver', APPROVE);
  say('approver', APPROVE);
  expect(await verdict()).toBe('missing');
  hub.edit(say('colleague', 'Hmm'), APPROVE);
  expect(await verdict()).toBe('tampered');
  hub.review(1, 'colleague', APPROVE, 'APPROVED');
  expect(await verdict()).toEqual(['approver', 'colleague']);
});

test('a rejection stands, and one whose author cannot be looked up holds the plan back', async () => {
  const { hub, show, say, verdict } = thread();
  show();
  say('stranger', `/runner reject ${PLAN.id}`);
  say('approver', APPROVE);
  expect(await verdict()).toEqual(['approver']);
  say('colleague', `/runner reject ${PLAN.id} --close`);
  expect(await verdict()).toBe('rejected');
  hub.faults.push({ on: /role colleague/, status: 502 });
  await expect(verdict()).rejects.toThrow('may be a rejection');
});
