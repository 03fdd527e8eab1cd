// What the real APIs demand of a request. Each function throws the complaint, and returns the tools and results.
import { sign } from './model-replies.ts';

const NAME = /^[\w-]{1,64}$/;

export function demand(condition, complaint) {
  if (!condition) throw new Error(complaint);
}

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function checkCall(id, name, input) {
  demand(id, 'a call needs an id');
  demand(NAME.test(name), `the name ${name} does not match ${NAME}`);
  demand(input?.constructor === Object, 'the arguments of a call must be an object');
}

function anthropic(body, thoughtful) {
  const { system, tools = [], messages } = body;
  demand(body.max_tokens > 0, 'max_tokens: field required');
  demand(!('temperature' in body) && !('tool_choice' in body), 'temperature and tool_choice are not supported');
  demand(JSON.stringify(body).split('"cache_control":').length <= 5, 'at most 4 blocks may have cache_control');
  demand(messages[0].role === 'user' && messages.at(-1).role === 'user', 'a user message must come first and last');
  for (const [index, { input_schema }] of tools.entries()) {
    const where = `tools.${index}.custom.input_schema`;
    demand(input_schema.type === 'object', `${where}.type: Input should be 'object'`);
    const combined = ['oneOf', 'allOf', 'anyOf'].some((keyword) => keyword in input_schema);
    demand(!combined, `${where}: input_schema does not support oneOf, allOf, or anyOf at the top level`);
  }
  let open = [];
  for (const [index, { content }] of messages.entries()) {
    demand(content.length > 0, 'a message must have content');
    const results = content.filter(({ type }) => type === 'tool_result');
    demand(
      same(results.map((result) => result.tool_use_id).sort(), open.sort()),
      'each tool_use needs its tool_result',
    );
    demand(same(content.slice(0, results.length), results), 'tool_result blocks must come first');
    open = [];
    for (const block of content) {
      if (block.type === 'text') demand(block.text.trim(), 'text content blocks must be non-empty');
      if (block.type === 'thinking') {
        const signature = sign([system, body.tools, messages.slice(0, index), block.thinking]);
        demand(block.signature === signature, 'The block is bound to a different conversation');
      }
      if (block.type !== 'tool_use') continue;
      checkCall(block.id, block.name, block.input);
      demand(!thoughtful.has(block.id) || content[0].type === 'thinking', 'expected a thinking block before tool_use');
      open.push(block.id);
    }
  }
  const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
  return { tools: tools.map(({ name }) => name), answers: results.map(({ content }) => content) };
}

function responses({ input, tools = [], store }, thoughtful) {
  demand(store === false, 'this organisation may not store responses');
  for (const tool of tools) demand(tool.strict === false, 'a strict schema must require every property');
  const open = new Set();
  let reasoned = false;
  for (const [index, item] of input.entries()) {
    if (item.type === 'reasoning') {
      demand(item.encrypted_content === sign(item.summary), 'invalid_encrypted_content');
      demand(input[index + 1]?.id, 'a reasoning item was provided without its required following item');
      reasoned = true;
    } else if (item.type === 'function_call') {
      checkCall(item.call_id, item.name, JSON.parse(item.arguments));
      demand(reasoned || !thoughtful.has(item.call_id), 'a function_call was provided without its reasoning item');
      open.add(item.call_id);
    } else if (item.type === 'function_call_output') {
      demand(open.delete(item.call_id), `No tool call found for ${item.call_id}`);
      reasoned = false;
    } else if (item.id) demand(item.phase, 'a message must keep its phase');
  }
  demand(open.size === 0, `No tool output found for ${[...open]}`);
  const results = input.filter(({ type }) => type === 'function_call_output');
  return { tools: tools.map(({ name }) => name), answers: results.map(({ output }) => output) };
}

function chat({ messages, tools }, thoughtful) {
  demand(tools?.length !== 0, 'tools may not be empty');
  const open = new Set();
  for (const message of messages) {
    demand(!('name' in message) && !('channel' in message), 'a message has an unsupported property');
    demand(message.content || message.tool_calls?.length, 'a message must have content or tool_calls');
    if (message.role === 'tool') demand(open.delete(message.tool_call_id), 'a tool message must answer a call');
    else demand(open.size === 0, 'tool_calls must be followed by a tool message for each');
    for (const { id, function: called, extra_content } of message.tool_calls ?? []) {
      checkCall(id, called.name, JSON.parse(called.arguments));
      demand(!open.has(id), 'duplicate tool call id');
      const signed = [sign(message.reasoning_content ?? ''), 'skip_thought_signature_validator'].includes(
        extra_content?.google.thought_signature,
      );
      demand(signed || !thoughtful.has(id), 'Function call is missing a thought_signature');
      open.add(id);
    }
  }
  demand(open.size === 0, 'tool_calls must be followed by a tool message for each');
  const results = messages.filter(({ role }) => role === 'tool');
  return { tools: (tools ?? []).map((tool) => tool.function.name), answers: results.map(({ content }) => content) };
}

/** `thoughtful` holds the ids of the calls that came with reasoning, which must come back with it. */
export function checkRequest(wire, body, thoughtful) {
  demand(body.model && body.stream === true, 'expected a model and stream: true');
  JSON.stringify(body, (_, value) => {
    demand(typeof value !== 'string' || value.isWellFormed(), 'no low surrogate in string');
    return value;
  });
  const seen = { anthropic, responses, chat }[wire](body, thoughtful);
  for (const name of seen.tools) demand(NAME.test(name), `the tool name ${name} does not match ${NAME}`);
  demand(new Set(seen.tools).size === seen.tools.length, 'tool names must be unique');
  return seen;
}
