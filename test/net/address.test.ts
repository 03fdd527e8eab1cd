import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isPublic } from '../../src/net/address.ts';

test.for([
  ...['0.0.0.0', '10.1.2.3', '100.100.100.200', '127.9.9.9', '168.63.129.16', '169.254.169.254', '172.31.0.1'],
  ...['192.0.0.192', '192.168.1.1', '198.18.0.1', '224.0.0.1', '255.255.255.255'],
  ...['::', '::1', '::7f00:1', 'fe80::1', 'fec0::1', 'fd00:ec2::254', 'ff02::1', '2002:7f00:1::', '2001::1'],
  ...['64:ff9b:1::1', '', 'example.com'],
])('%j is not public', (address) => {
  expect(isPublic(address)).toBe(false);
});

test.for(['8.8.8.8', '172.32.0.1', '2606:4700::1111'])('%s is public', (address) => {
  expect(isPublic(address)).toBe(true);
});

test('an IPv4 address inside an IPv6 one is judged as itself', () => {
  const same = (address, prefix) => isPublic(prefix + address) === isPublic(address);
  expect(fc.check(fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '64:ff9b::'), same), { seed: 1 }).failed).toBe(
    false,
  );
});
