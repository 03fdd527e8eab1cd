/** Opens everything that the runner posts. Anybody can type one, so it sorts comments and never proves anything. */
interface Marker {
  task: string;
  /** Set on a plan's own comment. */
  plan?: string;
}

const MARKER = /^\s*<!-- gated-runner task=([\w.%-]+)(?: plan=([0-9a-f]+))? -->/;

const encode = (task: string): string =>
  encodeURIComponent(task).replace(/[!'()*~]|-(?=-)/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

export const marked = ({ task, plan }: Marker, text: string): string =>
  `<!-- gated-runner task=${encode(task)}${plan ? ` plan=${plan}` : ''} -->\n${text.trim()}`;

export function markerOf(body: string): Marker | undefined {
  const [, task, plan] = MARKER.exec(body) ?? [];
  return task ? { task: new URLSearchParams(`task=${task}`).get('task') ?? task, ...(plan && { plan }) } : undefined;
}
