import { readFile } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import piston from "piston-client";

test("the published piston-client runs a script with only its URL changed", async ({ baseURL }) => {
  // It would fall back to a public server.
  if (!baseURL) throw new Error("run these tests through BrowserTest.java");
  const client = piston({ server: baseURL });

  const result = await client.execute("ruby", "puts STDIN.gets.upcase, ARGV.join", {
    stdin: "hello",
    args: ["a", "b"],
    runTimeout: 60_000,
  });

  expect(result).toMatchObject({ language: "ruby", run: { stdout: "HELLO\nab\n", code: 0 } });
});

test("the manual's example runs", async ({ baseURL }) => {
  const manual = await readFile(new URL("../../../../docs/playground.md", import.meta.url), "utf8");
  const example = /```js\n(.*?)```/s.exec(manual)?.[1] ?? "";
  // Without a server of ours, the client would call a public one.
  expect(example).toContain('server: "http://localhost:2000"');
  if (!baseURL) throw new Error("run these tests through BrowserTest.java");
  const body = example.replace("http://localhost:2000", baseURL);

  const run = new Function("piston", `return (async () => { ${body}; return result; })()`);

  expect(await run(piston)).toMatchObject({ run: { stdout: "1\n" } });
});

test("openapi.json is valid, and the server answers as it says", async ({ request }) => {
  const document = await (await request.get("/openapi.json")).json();
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  /** @type {any} */
  const { paths } = validator.resolveRefs();
  const ajv = new Ajv2020({ allowUnionTypes: true });
  /** @type {(part: any, value: unknown) => void} */
  const conforms = (part, value) => {
    ajv.validate(part.content["application/json"].schema, value);
    expect(ajv.errors).toBeNull();
  };

  const job = { language: "ruby", version: "*", files: [{ content: "sleep" }], run_timeout: 50 };
  for (const { path, data, status } of [
    { path: "/api/run", data: { code: "puts 1", args: ["a"] }, status: 200 },
    { path: "/api/run", data: { code: "sleep", limits: { time: "50ms" } }, status: 200 },
    { path: "/api/run", data: { code: "", limits: { time: "soon" } }, status: 400 },
    { path: "/api/v2/execute", data: job, status: 200 },
    { path: "/api/v2/runtimes", status: 200 },
    { path: "/api/v2/connect", status: 426 },
    { path: "/api/limits", status: 200 },
    { path: "/healthz", status: 200 },
  ]) {
    const method = data ? "post" : "get";
    const response = await request.fetch(path, { method, data });

    expect(response.status()).toBe(status);
    if (data) conforms(paths[path][method].requestBody, data);
    conforms(paths[path][method].responses[status], await response.json());
  }
});
