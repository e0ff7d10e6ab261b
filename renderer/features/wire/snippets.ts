// Programs that send one signed request again, byte for byte, with nothing to install.

interface Request {
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** The host puts this in place of a plain token, which it never gives out. */
const TOKEN_FROM_ENVIRONMENT = 'Bearer $TOKEN';

/** A JSON string is also a JavaScript string and a Python one. */
const literal = (text: string): string => JSON.stringify(text);
const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

function headerLines(headers: Request['headers'], indent: string, token: string): string {
  return Object.entries(headers)
    .map(
      ([name, value]) =>
        `${indent}${literal(name)}: ${value === TOKEN_FROM_ENVIRONMENT ? token : literal(value)},`,
    )
    .join('\n');
}

function curl({ url, headers, body }: Request): string {
  const options = Object.entries(headers).map(([name, value]) =>
    value === TOKEN_FROM_ENVIRONMENT ? `-H "${name}: ${value}"` : `-H ${shellWord(`${name}: ${value}`)}`,
  );
  return [`curl -sSN --globoff ${shellWord(url)}`, ...options, `--data-raw ${shellWord(body)}`].join(
    ' \\\n  ',
  );
}

function typescript({ url, headers, body }: Request): string {
  return `fetch(${literal(url)}, {
  method: "POST",
  headers: {
${headerLines(headers, '    ', '"Bearer " + process.env.TOKEN')}
  },
  body: ${literal(body)},
}).then(async (response: Response) => console.log(await response.text()));
`;
}

function python({ url, headers, body }: Request): string {
  const usesToken = Object.values(headers).includes(TOKEN_FROM_ENVIRONMENT);
  return `${usesToken ? 'import os\n' : ''}from urllib.error import HTTPError
from urllib.request import Request, urlopen

request = Request(
    ${literal(url)},
    headers={
${headerLines(headers, '        ', '"Bearer " + os.environ["TOKEN"]')}
    },
    data=${literal(body)}.encode(),
)
try:
    response = urlopen(request)
except HTTPError as refusal:
    response = refusal
print(response.read().decode())
`;
}

export const SNIPPETS = { curl, TypeScript: typescript, Python: python };
