// The OpenAPI page: each operation of /openapi.json, with a form that tries it.

import { byId, h, patch } from "./dom.js";
import { allowOneActionAGesture } from "./gestures.js";

allowOneActionAGesture();

const spec = await (await fetch("/openapi.json")).json();

const resolve = (schema) => (schema?.$ref ? spec.components.schemas[schema.$ref.split("/").at(-1)] : schema);
const schemaOf = (body) => body?.content?.["application/json"]?.schema;

/** Text with its `quoted` parts as code. */
const prose = (text = "") => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));

function typeName(schema) {
  if (schema.$ref) return resolve(schema).title;
  if (schema.anyOf) return schema.anyOf.map(typeName).join(" or ");
  return schema.type === "array" ? `list of ${typeName(schema.items)}` : (schema.type ?? "any");
}

function shape(title, schema) {
  if (!schema || Object.keys(schema).length === 0) return h("h3", title);
  const { properties = {}, required = [] } = resolve(schema.items ?? schema);
  const rows = Object.entries(properties).map(([name, field]) => {
    const usual = "default" in field ? `default ${JSON.stringify(field.default)}` : !required.includes(name) && "optional";
    return [h("dt", h("code", name)), h("dd", h("small", typeName(field), usual && `, ${usual}`), prose(field.description))];
  });
  return [h("h3", title, h("small", ` ${typeName(schema)}`)), h("dl", rows)];
}

function example(schema) {
  const fields = Object.entries(resolve(schema).properties).filter(([, field]) => field.examples);
  return JSON.stringify(Object.fromEntries(fields.map(([name, field]) => [name, field.examples[0]])), null, 2);
}

function trial(method, path, { parameters = [], requestBody }) {
  const output = h("pre", { role: "status" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const fields = new FormData(event.target);
    const url = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(fields.get(name)));
    const given = parameters.filter((one) => one.in === "query" && fields.get(one.name));
    const query = new URLSearchParams(given.map(({ name }) => [name, fields.get(name)]));
    try {
      const response = await fetch(`${url}?${query}`, { method, headers: { "content-type": "application/json" }, body: fields.get("body") });
      patch(output, `${response.status} ${await response.text()}`);
    } catch {
      patch(output, "The server can't be reached.");
    }
  };
  return h("form", { onsubmit },
    parameters.map(({ name, required }) => h("label.field", name, h("input", { name, required }))),
    requestBody && h("label.field", "Body", h("textarea", { name: "body", rows: 5 }, example(schemaOf(requestBody)))),
    h("button.primary", "Send"),
    output,
  );
}

const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), operation })),
);

byId("api").prepend(
  h("h1", spec.info.title, h("small", ` ${spec.info.version}`)),
  h("p", spec.info.summary),
  ...operations.map(({ path, method, operation }, number) =>
    h("details.panel", { open: number === 0 },
      h("summary", h("b", method), " ", h("code", path)),
      h("p", prose(operation.description)),
      operation.requestBody && shape("Request", schemaOf(operation.requestBody)),
      Object.entries(operation.responses).map(([status, response]) => shape(`${status}: ${response.description}`, schemaOf(response))),
      trial(method, path, operation),
    ),
  ),
);
