import { PROMPTS_FOLDER, PROOFS_FOLDER } from './layout.ts';

/** Files like those that Pawl and its testers will add, by path. They are in no project's style, as a tester's may not be. */
export function sampleFiles(checksFolder: string): Record<string, string> {
  return {
    [`${checksFolder}/_sample.spec.ts`]: `import {expect,test} from "@playwright/test"
test('1: a sample',async({page})=>{ var unused = await page.goto("/");
      await expect(page).toHaveURL('/') })`,
    [`${checksFolder}/_sample.sh`]: 'if [ -f $1 ];then\n      echo ok - 1: a sample;fi',
    [`${PROMPTS_FOLDER}/_sample.mjs`]: 'var unused = process.argv;console.log("a sample")',
    [`${PROOFS_FOLDER}/_sample.json`]: '{ "format":1,\n"files":[ ] }',
  };
}
