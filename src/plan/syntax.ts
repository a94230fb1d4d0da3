import { printParseErrorCode, visit } from 'jsonc-parser';
import { FIELD_BY_NAME, fold, type Field } from './names.ts';
import { quote, type Problems } from './problems.ts';

export interface Span {
  start: number;
  end: number;
}

/** One is shared by all the members that spell their key alike. */
interface Key {
  /** Empty outside an object. */
  text: string;
  /** The text, folded. */
  name: string;
  field: Field | undefined;
}

/** A JSON value and its key. jsonc-parser's own tree spends three nodes on that, which a large plan pays for. */
export interface Node extends Span {
  type: 'object' | 'array' | 'literal';
  key: Key;
  /** Where the key starts, or the value if there is no key. */
  keyStart: number;
  value: string | number | boolean | null | undefined;
  children: Node[];
}

const DEPTH_LIMIT = 100;
const NO_CHILDREN: Node[] = [];
const NO_KEY = keyOf('');

const SYNTAX_FIXES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CommaExpected: 'Add a comma before it, or the bracket that is missing',
  ColonExpected: 'Add a colon after the key',
  ValueExpected: 'Add the missing value, or remove the extra comma',
  PropertyNameExpected: 'Put a key in double quotes here',
  CloseBraceExpected: 'Add the missing }',
  CloseBracketExpected: 'Add the missing ]',
  EndOfFileExpected: 'Put everything into one array or object',
  UnexpectedEndOfString: 'Close the string on the same line, and write a line break as \\n',
  UnexpectedEndOfComment: 'Close the comment with */',
  InvalidEscapeCharacter: 'Write a backslash as \\\\',
  InvalidUnicode: 'Write a backslash as \\\\, or four hex digits after \\u',
  InvalidCharacter: 'Write a tab as \\t, and remove other control characters',
};

/** Reads JSON with comments and trailing commas. It stops at the first error, because the later ones follow from it. */
export function readTree(text: string, problems: Problems): Node {
  const top: Node[] = [];
  const open: Node[] = [];
  const keys = new Map<string, Key>();
  let key = NO_KEY;
  let keyStart = 0;

  function add(type: Node['type'], start: number, end: number, value?: Node['value']): Node {
    const parent = open.at(-1);
    if (parent?.type !== 'object') {
      key = NO_KEY;
      keyStart = start;
    }
    const node = { type, key, keyStart, start, end, value, children: type === 'literal' ? NO_CHILDREN : [] };
    (parent?.children ?? top).push(node);
    return node;
  }

  function begin(type: Node['type'], start: number): void {
    if (open.push(add(type, start, start)) > DEPTH_LIMIT) {
      throw problems.fatal(start, `This is nested more than ${DEPTH_LIMIT} levels deep. Flatten it.`);
    }
  }

  function end(offset: number): void {
    open.pop()!.end = offset + 1;
  }

  visit(
    // A space in place of the byte order mark keeps the offsets true.
    text.replace(/^\uFEFF/, ' '),
    {
      onObjectBegin: (offset) => begin('object', offset),
      onArrayBegin: (offset) => begin('array', offset),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(property, offset) {
        if (!keys.has(property)) keys.set(property, keyOf(property));
        key = keys.get(property)!;
        keyStart = offset;
      },
      onLiteralValue: (value, offset, length) => add('literal', offset, offset + length, value),
      onError(code, offset, length) {
        const found = length > 0 ? quote(text.slice(offset, offset + length)) : 'the end of the file';
        const fix = SYNTAX_FIXES[printParseErrorCode(code)] ?? fixForStray(text.slice(offset, offset + length));
        throw problems.fatal(offset, `The JSON is not valid at ${found}. ${fix}.`);
      },
    },
    { allowTrailingComma: true },
  );
  return top[0]!;
}

function fixForStray(token: string): string {
  if (token.startsWith('```')) return 'Remove the Markdown fence around the JSON';
  if (token.startsWith('<<<<<<<')) return 'Resolve the merge conflict';
  return 'Remove it, or put it in double quotes if it is text';
}

function keyOf(text: string): Key {
  const name = fold(text);
  return { text, name, field: FIELD_BY_NAME.get(name) };
}
