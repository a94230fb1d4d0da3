const IN_SPEC = /\bexpect(\.(soft|poll))?\s*\(/g;
const IN_SCRIPT = /(^|[\s;&|(!])(test|\[\[?|grep|diff|cmp|assert\w*|expect\w*)\s/gm;

/** How many assertions a check spells out. A repair may change how it gets to them, but may not drop any. */
export function countAssertions(file: string, text: string): number {
  const script = file.endsWith('.sh');
  const code = text.replace(script ? /(^|\s)#.*/g : /(^|\s)\/\/.*|(^|\s)\/\*[^]*?\*\//g, '');
  return code.match(script ? IN_SCRIPT : IN_SPEC)?.length ?? 0;
}
