// Keeps a note through the generated types, and asks what is owed.
import createClient from "openapi-fetch";
import type { paths } from "./kith.js";

const headers = { Authorization: `Bearer ${process.env.KITH_TOKEN}` };
const client = createClient<paths>({ baseUrl: process.env.KITH_URL, headers });
await client.POST("/v1/notes", {
  params: { header: { "Idempotency-Key": crypto.randomUUID() } },
  body: {
    said: "I promised Bo his ladder back.",
    commitments: [{ debtor: "me", beneficiary: "Bo", description: "return the ladder" }],
  },
});
const { data, error } = await client.GET("/v1/agenda", { params: { query: { ceiling: "sensitive" } } });
if (error) throw new Error(error.error.message);
console.log(data.commitments.map((commitment) => commitment.statement));
