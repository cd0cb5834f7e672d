import { readFile } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import { validate } from "dockerfile-utils";
import { parseAllDocuments } from "yaml";

/** @param {string} name */
const deployed = (name) => readFile(new URL(`../../../../deploy/${name}`, import.meta.url), "utf8");

test("the Containerfile lints clean", async () => {
  const text = await deployed("Containerfile");

  expect(validate(text)).toEqual([]);
  expect(validate(text.replace("EXPOSE", "EXPOES"))).not.toEqual([]);
});

test("each Kubernetes manifest fits its schema", async () => {
  const manifests = parseAllDocuments(await deployed("kubernetes.yaml")).map((each) => each.toJS());

  expect(manifests).toHaveLength(5);
  for (const manifest of manifests) {
    const models = await import(`kubernetes-models/${manifest.apiVersion}/${manifest.kind}`);
    const Model = models[manifest.kind];
    new Model(manifest).validate();
    expect(() => new Model({ ...manifest, spec: 1 }).validate()).toThrow("spec");
  }
});
