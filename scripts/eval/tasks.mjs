// Each task is a small repository and a request. `hidden` is a module that the model never sees: it runs in the
// repository after act, and throws unless the work is right.
const ASSERT = "import assert from 'node:assert/strict';";

export const TASKS = {
  'set-value': {
    prompt: 'In config.json, change the port from 3000 to 8080. Change nothing else.',
    files: { 'config.json': '{\n  "host": "localhost",\n  "port": 3000\n}\n' },
    hidden: `${ASSERT}
      import fs from 'node:fs';
      assert.deepEqual(JSON.parse(fs.readFileSync('config.json')), { host: 'localhost', port: 8080 });`,
  },

  'fix-bug': {
    prompt: 'node test.mjs fails. Fix the bug in sum.mjs.',
    verify: ['node test.mjs'],
    files: {
      'sum.mjs': [
        'export function sum(numbers) {',
        '  let total = 0;',
        '  for (let i = 1; i < numbers.length; i++) total += numbers[i];',
        '  return total;',
        '}\n',
      ].join('\n'),
      'test.mjs': `${ASSERT}\nimport { sum } from './sum.mjs';\n\nassert.equal(sum([1, 2, 3]), 6);\n`,
    },
    hidden: `${ASSERT}
      import { sum } from './sum.mjs';
      assert.deepEqual([[], [7], [5, -2, 4]].map((numbers) => sum(numbers)), [0, 7, 7]);`,
  },

  rename: {
    prompt: 'Rename the function fmt to formatPrice everywhere. Keep no alias.',
    verify: ['node main.mjs'],
    files: {
      'price.mjs': 'export const fmt = (cents) => `${(cents / 100).toFixed(2)} EUR`;\n',
      'receipt.mjs':
        "import { fmt } from './price.mjs';\n\nexport const line = (name, cents) => `${name} ${fmt(cents)}`;\n",
      'main.mjs': "import { fmt } from './price.mjs';\n\nconsole.log(fmt(250));\n",
    },
    hidden: `${ASSERT}
      import * as price from './price.mjs';
      import { line } from './receipt.mjs';
      import './main.mjs';
      assert.deepEqual(Object.keys(price), ['formatPrice']);
      assert.equal(line('Tea', 350), 'Tea 3.50 EUR');`,
  },
};
