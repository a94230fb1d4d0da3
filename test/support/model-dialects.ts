/** The three model APIs, as far as a script needs them: how to read a request, and the events of a streamed reply. */
import { randomUUID } from 'node:crypto';

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const partsOf = (content) => (Array.isArray(content) ? content : []);
const textOf = (content) => (typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n'));

const anthropic = {
  path: /\/messages(\?|$)/,
  read: (body) => ({
    model: body.model,
    tools: (body.tools ?? []).map(({ name }) => name),
    results: body.messages
      .flatMap(({ content }) => partsOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => textOf(content ?? '')),
  }),
  write({ text, tool, input, tokens, others = [] }, { model }) {
    const usage = { input_tokens: tokens, output_tokens: 0 };
    const calls = [{ tool, input }, ...others].map((one) => [
      { type: 'tool_use', id: newId('toolu'), name: one.tool, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(one.input) },
    ]);
    const blocks = tool
      ? calls
      : [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ],
        ];
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage };
    return [
      { type: 'message_start', message },
      ...blocks.flatMap(([block, delta], index) => [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

/** Codex offers its newer models one tool, which runs a script that can call all the others. */
const isScripting = (body) => body.input[0].type === 'additional_tools';
const scriptFor = (name, input) => `
  const tool = ALL_TOOLS.find(({ name }) => name.endsWith('${name}'));
  text(await tools[tool.name](${JSON.stringify(input)}));`;

const openai = {
  path: /\/responses$/,
  read: (body) => ({
    model: body.model,
    scripting: isScripting(body),
    tools: isScripting(body) ? ['exec_command'] : (body.tools ?? []).flatMap(({ name }) => name ?? []),
    results: body.input.filter(({ type }) => type?.endsWith('_call_output')).map(({ output }) => textOf(output)),
  }),
  write({ text, tool, input, tokens, others = [] }, { model, scripting }) {
    const callOf = (one) => ({
      call_id: newId('call'),
      ...(scripting
        ? { type: 'custom_tool_call', name: 'exec', input: scriptFor(one.tool, one.input) }
        : { type: 'function_call', name: one.tool, arguments: JSON.stringify(one.input) }),
    });
    const items = tool
      ? [{ tool, input }, ...others].map(callOf)
      : [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] }];
    const response = { id: newId('resp'), created_at: 0, model };
    const usage = { input_tokens: tokens, output_tokens: 0, total_tokens: tokens };
    return [
      { type: 'response.created', response },
      ...items.flatMap((item, output_index) => {
        const id = newId('item');
        return [
          { type: 'response.output_item.added', output_index, item: { id, ...item, ...(!tool && { content: [] }) } },
          ...(tool ? [] : [{ type: 'response.output_text.delta', item_id: id, output_index, delta: text }]),
          { type: 'response.output_item.done', output_index, item: { id, ...item, status: 'completed' } },
        ];
      }),
      { type: 'response.completed', response: { ...response, usage } },
    ];
  },
};

const google = {
  path: /:streamGenerateContent/,
  read: (body, path) => ({
    model: /models\/([^:]+)/.exec(path)[1],
    tools: (body.tools ?? []).flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
    results: body.contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse.response) : [])),
  }),
  write({ text, tool, input, tokens, others = [] }) {
    const calls = [{ tool, input }, ...others].map((one) => ({ functionCall: { name: one.tool, args: one.input } }));
    const parts = tool ? calls : [{ text }];
    return [
      {
        candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
        usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 0, totalTokenCount: tokens },
      },
    ];
  },
};

export const DIALECTS = [anthropic, openai, google];
