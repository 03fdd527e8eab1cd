import { type CommentCommand, splitWord } from './command.ts';
import { markerOf } from './marker.ts';

/** Every task that listens for comments sees each one, and must tell by itself whether it is meant. */
interface Audience {
  task: string;
  /** The tasks whose files lie beside this one's. */
  others: string[];
  /** The thread's body and comments, oldest first. */
  bodies: string[];
}

/**
 * The command without the task's name, or undefined if it is for another task. A name or a plan's id settles that.
 * With neither, it is for the task that last put a plan in the thread, or for any task if none has.
 */
export function addressed(command: CommentCommand, { task, others, bodies }: Audience): CommentCommand | undefined {
  const markers = bodies.flatMap((body, index) => {
    const marker = markerOf(body);
    return marker && (marker.plan || index === 0) ? marker : [];
  });
  const [word, rest] = splitWord(command.text);
  if (command.verb === 'approve' || command.verb === 'reject') {
    const owners = markers.filter(({ plan }) => plan === word);
    if (owners.length > 0) return owners.some((marker) => marker.task === task) ? command : undefined;
  } else {
    if (word === task.toLowerCase()) return { ...command, text: rest };
    if ([...others, ...markers.map((marker) => marker.task)].some((name) => name.toLowerCase() === word))
      return undefined;
  }
  return (markers.at(-1)?.task ?? task) === task ? command : undefined;
}
