import { type CommentCommand, splitWord } from './command.ts';
import { markerOf } from './marker.ts';
import { SHORT_ID } from './plan-comment.ts';

/** Every task that listens for comments sees each one, and must tell by itself whether it is meant. */
interface Audience {
  task: string;
  /** The tasks whose files lie beside this one's. */
  others: string[];
  /** The thread's body and the comments before this one, oldest first. */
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
  const isVerdict = ['approve', 'reject', 'hint'].includes(command.verb);
  const owners = markers.filter(({ plan }) => isVerdict && word.length >= SHORT_ID && plan?.startsWith(word));
  if (owners.length > 0) return owners.some((marker) => marker.task === task) ? command : undefined;
  if (word === task.toLowerCase()) return isVerdict ? command : { ...command, text: rest, named: true };
  if ([...others, ...markers.map((marker) => marker.task)].some((name) => name.toLowerCase() === word))
    return undefined;
  return (markers.at(-1)?.task ?? task) === task ? command : undefined;
}
