import fc from 'fast-check';
import { expect, test } from 'vitest';
import { abandoned, transition } from '../../src/approval/machine.ts';
import { currentPlan, EMPTY } from '../../src/approval/state.ts';
import { NOTHING_SPENT } from '../../src/plan/budget.ts';
import { somePlan } from '../support/plans.ts';

const LIFE = 10;
const GRANT = { by: ['reviewer'], via: 'file', notes: [], trust: [] };
const leaseOf = (id) => ({ stage: 'act', holder: { id }, until: '' });
const ended = (status) => ({ type: 'end', acted: { status, summary: '' }, spent: NOTHING_SPENT, base: '' });

const steps = fc.array(
  fc.record({
    step: fc.constantFrom(
      'plan',
      'replay',
      'reject',
      'act',
      'act',
      'resume',
      'finish',
      'fail',
      'kill',
      'wait',
      'nothing',
    ),
    holder: fc.constantFrom('one', 'two'),
    back: fc.constantFrom(0, 0, 0, 1, 2),
  }),
  { minLength: 5, maxLength: 40, size: 'max' },
);

test('a claim is only ever of the current, open, unexpired and unused plan, by one holder at a time', () => {
  let claims = 0;
  const property = fc.property(steps, (sequence) => {
    let state = EMPTY;
    let now = 0;
    const made = [];
    const [begun, over] = [new Set(), new Set()];
    let acting = '';

    for (const { step, holder, back } of sequence) {
      const named = made.at(-1 - back);
      const id = named?.id ?? 'none';
      const next = somePlan({ revision: made.length + 1, expires: new Date(now + LIFE).toISOString() });
      const claim = { type: 'claim', id, lease: leaseOf(holder), grant: GRANT, resume: step === 'resume' };
      const move = {
        plan: { type: 'propose', plan: next },
        replay: back > 0 && named && { type: 'propose', plan: named },
        reject: acting !== holder && { type: 'reject', id, by: holder, feedback: '' },
        nothing: { type: 'find_nothing' },
        act: acting !== holder && claim,
        resume: acting !== holder && claim,
        finish: ended('succeeded'),
        fail: ended('failed'),
      }[step];
      if (step === 'wait') now += LIFE / 2;
      if (step === 'kill' && state.lease) [state, acting] = [abandoned(state), ''];
      const result = move && transition(state, move, { holder, now });
      if (!result || 'status' in result) continue;

      expect(step).not.toBe('replay');
      expect(['', holder]).toContain(acting);
      if (move === claim) {
        expect([named, over.has(id), begun.has(id)]).toEqual([made.at(-1), false, claim.resume]);
        expect(now).toBeLessThan(Date.parse(named.expires));
        begun.add(id);
        claims++;
      }
      if (['reject', 'finish', 'nothing'].includes(step)) over.add(made.at(-1)?.id);
      if (step === 'plan') made.push(next);
      acting = move === claim ? holder : '';
      state = result;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(claims).toBeGreaterThan(300);
});

test('a stored plan that was changed is tampered', () => {
  const mover = { holder: 'one', now: 0 };
  const state = transition(EMPTY, { type: 'propose', plan: somePlan() }, mover);
  const plan = { ...currentPlan(state), commands: ['npm publish'] };
  expect(transition({ ...state, revisions: [plan] }, { type: 'approve', id: plan.id }, mover).reason).toBe('tampered');
});
