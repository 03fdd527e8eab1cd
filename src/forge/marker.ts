/** Opens everything that the runner posts. Anybody can type one, so it sorts comments and never proves anything. */
interface Marker {
  task: string;
  /** Set on a plan's own comment. */
  plan?: string;
  /** Set on a reply after which the task has no plan left to decide on. */
  done?: boolean;
}

const MARKER = /^\s*<!-- gated-runner task=([\w.%-]+)(?: plan=([0-9a-f]+)|( done))? -->/;

const encode = (task: string): string =>
  encodeURIComponent(task).replace(/[!'()*~]|-(?=-)/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

export const marked = ({ task, plan, done }: Marker, text: string): string =>
  `<!-- gated-runner task=${encode(task)}${plan ? ` plan=${plan}` : done ? ' done' : ''} -->\n${text.trim()}`;

export function markerOf(body: string): Marker | undefined {
  const [, task, plan, done] = MARKER.exec(body) ?? [];
  if (!task) return undefined;
  const name = new URLSearchParams(`task=${task}`).get('task') ?? task;
  return { task: name, ...(plan && { plan }), ...(done && { done: true }) };
}
