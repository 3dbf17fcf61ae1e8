// Prints the schemas of docs/openapi.yaml as TypeScript types.
import openapiTS, { astToString, stringToAST } from "openapi-typescript";

const HEADER = `// Code generated from docs/openapi.yaml by \`make api-types\`. DO NOT EDIT.
import type { ExactNumber, Json, JsonObject } from "./json.js";
`;

/** Gives free-form values and non-integer numbers the types that the SDKs' parseJSON returns. */
function transform(schema) {
  const parse = (type) => stringToAST(`type T = ${type}`)[0].type;
  if (schema.type === "number") return parse("number | ExactNumber");
  if (schema.type === "object" && !schema.properties && !schema.additionalProperties)
    return parse("JsonObject");
  if (!schema.type && !schema.$ref && !schema.oneOf && !schema.allOf) return parse("Json");
  return undefined;
}

const nodes = await openapiTS(new URL("../../../docs/openapi.yaml", import.meta.url), {
  transform,
  defaultNonNullable: false,
  rootTypes: true,
  rootTypesNoSchemaPrefix: true,
  rootTypesKeepCasing: true,
});
// The SDKs use only the schemas, so the much longer types of the routes are left out.
const routeTypes = ["paths", "webhooks", "operations", "$defs"];
process.stdout.write(
  HEADER + astToString(nodes.filter(({ name }) => !routeTypes.includes(name?.escapedText))),
);
