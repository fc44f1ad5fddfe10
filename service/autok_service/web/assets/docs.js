// Swagger UI. Addresses are relative, so it works behind a path prefix.

const spec = await (await fetch("openapi.json")).json();
spec.servers = [{ url: new URL(".", location).href.slice(0, -1) }];
SwaggerUIBundle({ spec, dom_id: "#swagger-ui", deepLinking: true, validatorUrl: null });
