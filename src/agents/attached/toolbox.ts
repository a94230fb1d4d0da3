import { Client, type Tool } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { version } from '../../package.ts';
import type { Answer } from '../../protocol/attached.ts';
import { messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { LONGEST_TOOL_MS, type Session } from '../agent.ts';

const OWN_SERVERS = ['pawl', 'browser'];

interface Schema {
  type?: string | string[];
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  description?: string;
}

type Entry = [name: string, { client: Client; tool: Tool }];

/** A session's MCP servers. Each is connected to once, so that the browser keeps its page from one call to the next. */
export class Toolbox {
  readonly #tools: Map<string, Entry[1]>;

  private constructor(entries: Entry[]) {
    this.#tools = new Map(entries);
  }

  static async open({ servers, record }: Session): Promise<Toolbox> {
    const connect = async ([server, program]: [string, Session['servers'][string]]): Promise<Entry[]> => {
      const client = new Client({ name: 'pawl', version: version() });
      try {
        await client.connect(new StdioClientTransport({ ...program, stderr: 'ignore' }));
        const prefix = OWN_SERVERS.includes(server) ? '' : `${server}.`;
        return (await client.listTools()).tools.map((tool) => [prefix + tool.name, { client, tool }]);
      } catch (error) {
        record({ kind: 'pawl', text: `The MCP server ${server} gave no tools: ${messageOf(error)}` });
        return [];
      }
    };
    return new Toolbox((await Promise.all(Object.entries(servers).map(connect))).flat());
  }

  /** A line for each tool. */
  describe(): string {
    const lineOf = ([name, { tool }]: Entry): string =>
      `- ${name} ${typeOf(tool.inputSchema as Schema)}: ${oneLine(tool.description ?? '', 400)}`;
    return Array.from(this.#tools, lineOf).join('\n');
  }

  async call(name: string, input: Record<string, unknown>): Promise<Answer> {
    const found = this.#tools.get(name);
    if (!found) throw new Error(`It has no tool called ${name}. It has: ${[...this.#tools.keys()].join(', ')}`);
    const { content, isError } = await found.client.callTool(
      { name: found.tool.name, arguments: input },
      { timeout: LONGEST_TOOL_MS },
    );
    return {
      type: 'answer',
      status: Number(isError ?? false),
      text: content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n'),
      images: content.flatMap((part) => (part.type === 'image' ? { mimeType: part.mimeType, data: part.data } : [])),
    };
  }
}

/** In TypeScript's notation, which is a third as long as JSON Schema. */
function typeOf({ type = 'any', enum: choices, items, properties, required = [] }: Schema): string {
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join('|');
  if (items) return `${typeOf(items)}[]`;
  if (!properties) return [type].flat().join('|');
  const fields = Object.entries(properties).map(([name, field]) => {
    const comment = field.description ? ` /* ${oneLine(field.description, 120)} */` : '';
    return `${name}${required.includes(name) ? '' : '?'}: ${typeOf(field)}${comment}`;
  });
  return `{${fields.join(', ')}}`;
}
