import fs from 'node:fs';
import path from 'node:path';

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0 && !license) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  const texts = files.sort().map((file) => fs.readFileSync(path.join(folder, file), 'utf8').trim());
  return { title: `${name} ${version}${license ? ` (${license})` : ''}`, text: texts.join('\n\n') };
}

/** The licence of each package that one of the bundle's input files belongs to. */
export function licencesOf(root, inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const all = [...folders].map((folder) => licenceOf(path.join(root, folder)));
  // Many packages share one long text, which is given once.
  const titlesOf = (text) => [...new Set(all.flatMap((one) => (one.text === text ? one.title : [])))].sort().join('\n');
  const licences = new Set(all.map(({ text }) => `${titlesOf(text)}\n\n${text}`.trim()));
  return `${[...licences].sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
