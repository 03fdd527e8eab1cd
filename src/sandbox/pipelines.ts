import { type Pipeline, parse, type SyntaxNode } from 'unbash';

/**
 * The last failure in a pipeline. SIGPIPE is none, since it only means that a reader had seen enough; nor is exit 1 at
 * the places that the first argument lists, where a search found nothing to pass on.
 */
const STATUS =
  '__piped() { local mild=$1 at=0 code last=0; shift; for code; do at=$((at + 1)); case $code in 0 | 141) ;; ' +
  '1) [[ ,$mild, == *,$at,* ]] || last=1 ;; *) last=$code ;; esac; done; return $last; }';

const SEARCHES = /^([ef]?grep|rg|git grep)\s/;

const searchesIn = ({ commands }: Pipeline, script: string): string =>
  commands
    .slice(0, -1)
    .flatMap(({ pos, end }, index) => (SEARCHES.test(script.slice(pos, end)) ? index + 1 : []))
    .join(',');

/**
 * Makes `npm test | tail` fail when the tests do. `set -o pipefail` would too, but then `git log | head && next`
 * stops short. Conditions and substitutions keep bash's own rule, as does a script that reads the statuses itself.
 */
export function withPipelineStatus(script: string): string {
  if (!script.includes('|') || /pipefail|PIPESTATUS/.test(script)) return script;
  const tree = parse(script);
  const pipelines = tree.errors?.length ? [] : pipelinesIn(tree);
  if (pipelines.length === 0) return script;
  const wrapped = pipelines.reduceRight((text, pipeline) => {
    const { pos, end } = pipeline;
    const status = `__piped '${searchesIn(pipeline, script)}' "\${PIPESTATUS[@]}"`;
    return `${text.slice(0, pos)}{ ${text.slice(pos, end)}; ${status}; }${text.slice(end)}`;
  }, script);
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
