import ipaddr from 'ipaddr.js';

/** Azure's host agent: a metadata service with a public address. */
const AZURE_HOST_AGENT = '168.63.129.16';
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** Whether an address is on the public internet. An IPv4 address inside an IPv6 one is judged as itself. */
export function isPublic(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast' && address.toString() !== AZURE_HOST_AGENT;
  if (address.range() === 'rfc6052') return isPublic(address.toByteArray().slice(12).join('.'));
  return address.range() === 'unicast' && address.match(GLOBAL_IPV6);
}
