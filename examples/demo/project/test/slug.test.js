import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slug } from '../src/slug.js';

test('joins two words', () => assert.equal(slug('Hello world'), 'hello-world'));
