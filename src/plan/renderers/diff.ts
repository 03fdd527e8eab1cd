/* Frozen, like the renderers that use it. */
import { count, grouped } from '../../core/wording.ts';
import { code, fence } from '../markdown.ts';
import { filesInPatch, type ShownFile } from './diff-files.ts';
import { blocks, bullets, folded } from './parts.ts';

/** For the sentences about what is not shown. */
const MARGIN = 700;
const LEAST_EXCERPT = 2000;
const WHERE =
  'The whole diff is in `plan.diff`, in the run folder and the artifact, and `runner show --diff` prints it.';

const sum = (files: ShownFile[], key: 'added' | 'removed'): number =>
  files.reduce((total, file) => total + file[key], 0);
const statistics = (files: ShownFile[]): string =>
  `+${grouped(sum(files, 'added'))} −${grouped(sum(files, 'removed'))}`;
const fenced = (files: ShownFile[]): string => fence(files.map(({ text }) => text).join('\n'), 'diff');

function row(file: ShownFile, remark = ''): string {
  const notes = file.notes.map((note) => note.replace(/(?<=^renamed from ).*/s, code));
  const lines = file.added + file.removed > 0 ? [statistics([file])] : [];
  return `${code(file.name)}: ${[...notes, ...lines, ...(remark ? [`**${remark}**`] : [])].join(', ') || 'changed'}`;
}

/** As many of the items as fit, in order. */
function fitting<Item>(items: Item[], room: number, size: (item: Item) => number): Item[] {
  let left = room;
  const end = items.findIndex((item) => {
    left -= size(item);
    return left < 0;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** If even the list is too long, it loses generated files first, and then new ones. */
const byInterest = (a: ShownFile, b: ShownFile): number =>
  Number(a.generated) - Number(b.generated) || Number(a.notes.includes('new')) - Number(b.notes.includes('new'));

/** The text of each file that is shown. Written files come before generated ones, and small before large. */
function chooseTexts(files: ShownFile[], room: number): Map<ShownFile, string> {
  const size = (text: string): number => (text.length > room ? text.length : fence(text).length);
  const ranked = files.toSorted((a, b) => Number(a.generated) - Number(b.generated) || a.text.length - b.text.length);
  const whole = fitting(ranked, room, ({ text }) => size(text));
  const texts = new Map(whole.map((file) => [file, file.text]));
  const next = ranked[whole.length];
  const left = whole.reduce((rest, { text }) => rest - size(text), room);
  if (!next || next.generated || left < LEAST_EXCERPT) return texts;
  const lines = fitting(next.text.split('\n'), left, size);
  return lines.some((line) => line.startsWith('@@ ')) ? texts.set(next, lines.join('\n')) : texts;
}

function remarkOn({ text }: ShownFile, shown: string | undefined): string {
  if (shown === undefined) return 'not shown';
  const missing = text.split('\n').length - shown.split('\n').length;
  return missing > 0 ? `the last ${count(missing, 'line')} not shown` : '';
}

/** A patch's statistics, files and text, in at most `room` characters. */
export function renderDiff(patch: string, room: number): { title: string; body: string } {
  const files = filesInPatch(patch);
  const rowSize = (file: ShownFile): number => row(file, 'not shown').length + 3;
  const fit = new Set(fitting(files.toSorted(byInterest), (room - MARGIN) * 0.8, rowSize));
  const listed = files.filter((file) => fit.has(file));
  const texts = chooseTexts(
    listed,
    listed.reduce((rest, file) => rest - rowSize(file), room - MARGIN),
  );
  const shown = listed.flatMap((file) => (texts.has(file) ? { ...file, text: texts.get(file) ?? '' } : []));
  const [written, generated] = [shown.filter((file) => !file.generated), shown.filter((file) => file.generated)];
  const unlisted = files.filter((file) => !fit.has(file));
  const cut = files.filter((file) => texts.get(file) !== file.text);

  const body = blocks(
    cut.length > 0 &&
      `**This is too long to show whole: ${count(cut.length, 'file')} cut or left out, as marked.** ${WHERE}`,
    bullets([
      ...listed.map((file) => row(file, remarkOn(file, texts.get(file)))),
      ...(unlisted.length > 0
        ? [`${count(unlisted.length, 'more file')}, ${statistics(unlisted)}: **not shown**`]
        : []),
    ]),
    written.length > 0 && fenced(written),
    generated.length > 0 && folded(`Lock files and generated files (${generated.length})`, fenced(generated)),
  );
  return { title: `${count(files.length, 'file')}, ${statistics(files)}`, body };
}

/** The text alone, if all of it fits. */
export function renderShortDiff(patch: string, room: number): string | undefined {
  const text = fenced(filesInPatch(patch));
  return text.length <= room ? text : undefined;
}
