import { type Pipeline, parse, type SyntaxNode } from 'unbash';

/** The last failure in a pipeline, not counting SIGPIPE: that only means that a reader had seen enough. */
const STATUS =
  '__piped() { local code last=0; for code; do case $code in 0 | 141) ;; *) last=$code ;; esac; done; return $last; }';

/**
 * Makes `npm test | tail` fail when the tests do. `set -o pipefail` would too, but then `git log | head && next`
 * stops short. Conditions and substitutions keep bash's own rule, as does a script that reads the statuses itself.
 */
export function withPipelineStatus(script: string): string {
  if (!script.includes('|') || /pipefail|PIPESTATUS/.test(script)) return script;
  const tree = parse(script);
  const pipelines = tree.errors?.length ? [] : pipelinesIn(tree);
  if (pipelines.length === 0) return script;
  const wrapped = pipelines.reduceRight(
    (text, { pos, end }) =>
      `${text.slice(0, pos)}{ ${text.slice(pos, end)}; __piped "\${PIPESTATUS[@]}"; }${text.slice(end)}`,
    script,
  );
  // On the same line, so that bash's messages give the script's own line numbers.
  return `${STATUS}; ${wrapped}`;
}

function pipelinesIn(node: SyntaxNode | undefined): Pipeline[] {
  switch (node?.type) {
    case 'Pipeline':
      return node.commands.length > 1 && node.prefixes.every(({ type }) => type === 'Time') ? [node] : [];
    case 'Script':
    case 'CompoundList':
    case 'AndOr':
      return node.commands.flatMap(pipelinesIn);
    case 'Statement':
    case 'Redirected':
      return pipelinesIn(node.command);
    case 'Subshell':
    case 'BraceGroup':
    case 'For':
    case 'While':
      return pipelinesIn(node.body);
    case 'If':
      return [node.then, ...node.elif.map(({ then }) => then), node.else].flatMap(pipelinesIn);
    default:
      return [];
  }
}
