// An AG-UI endpoint made of the protocol's own packages. It prints its port, and serves until its input ends.
// Their schemas check each request and event, and their encoder writes the stream.
// GET /reference has their client read the same stream, and gives the messages that it makes of it.
const http = require('node:http');
const { json } = require('node:stream/consumers');
const { HttpAgent } = require('@ag-ui/client');
const { EventType: T, contentToText } = require('@ag-ui/core');
const { EventSchemas, RunAgentInputSchema } = require('@ag-ui/core/schemas');
const { EventEncoder } = require('@ag-ui/encoder');

function* answer({ threadId, runId, messages, context, resume }) {
  const last = messages.findLast((m) => m.role === 'user');
  const end = { type: T.RUN_FINISHED, threadId, runId };
  const say = (delta) => ({ type: T.TEXT_MESSAGE_CHUNK, messageId: `${runId}-said`, delta });
  yield { type: T.RUN_STARTED, threadId, runId };
  if (resume) return yield* [say(`Resumed with ${JSON.stringify(resume[0].payload)}.`), end];
  switch (contentToText(last.content)) {
    case 'Weather?':
      yield { type: T.STEP_STARTED, stepName: 'plan' };
      yield { type: T.REASONING_START, messageId: 'r' };
      yield { type: T.REASONING_MESSAGE_START, messageId: 'r1', role: 'reasoning' };
      yield { type: T.REASONING_MESSAGE_CONTENT, messageId: 'r1', delta: 'Two cities.' };
      yield { type: T.REASONING_MESSAGE_END, messageId: 'r1' };
      yield { type: T.REASONING_END, messageId: 'r' };
      yield { type: T.STEP_FINISHED, stepName: 'plan' };
      yield { type: T.TOOL_CALL_START, toolCallId: 'a', toolCallName: 'forecast' };
      for (const delta of '{"city":"Tromsø"}') yield { type: T.TOOL_CALL_ARGS, toolCallId: 'a', delta };
      yield { type: T.TOOL_CALL_END, toolCallId: 'a' };
      yield { type: T.TOOL_CALL_RESULT, messageId: 'ra', toolCallId: 'a', content: 'snow' };
      yield { type: T.TOOL_CALL_CHUNK, toolCallId: 'b', toolCallName: 'forecast', delta: '{"city":' };
      yield { type: T.TOOL_CALL_CHUNK, delta: '"東京"}' };
      yield { type: T.TOOL_CALL_RESULT, messageId: 'rb', toolCallId: 'b', content: [{ type: 'text', text: 'rain' }] };
      yield { type: T.STATE_SNAPSHOT, snapshot: { cities: 1 } };
      yield { type: T.STATE_DELTA, delta: [{ op: 'replace', path: '/cities', value: 2 }] };
      yield { type: T.TEXT_MESSAGE_START, messageId: 'm', role: 'assistant' };
      for (const delta of ['Snow,\n\n', 'data: and ', 'rain ☂']) yield { type: T.TEXT_MESSAGE_CONTENT, messageId: 'm', delta };
      yield { type: T.TEXT_MESSAGE_END, messageId: 'm' };
      yield say('Take a coat');
      yield { type: T.TEXT_MESSAGE_CHUNK, delta: '.' };
      return yield { ...end, usage: [{ inputTokens: 40, outputTokens: 9 }] };
    case 'Ask me':
      yield say('One moment.');
      return yield { ...end, outcome: { type: 'interrupt', interrupts: [{ id: 'i', reason: 'input', message: 'Which size?', responseSchema: { enum: ['S', 'L'] } }] } };
    case 'Fail':
      return yield { type: T.RUN_ERROR, message: 'The model is overloaded', code: 'busy' };
    default:
      yield say(JSON.stringify({ roles: messages.map((m) => m.role).join(), parts: last.content.map?.((p) => p.type).join(), context }));
      return yield end;
  }
}

async function reference(url) {
  const agent = new HttpAgent({ url, initialMessages: [{ id: 'u', role: 'user', content: 'Weather?' }] });
  const { newMessages } = await agent.runAgent();
  const texts = (role) => newMessages.filter((m) => m.role === role && m.content).map((m) => contentToText(m.content));
  const calls = newMessages.flatMap((m) => m.toolCalls ?? []).map((c) => c.function.name + c.function.arguments);
  return { thoughts: texts('reasoning'), calls, results: texts('tool'), answers: texts('assistant') };
}

const server = http.createServer(async (req, res) => {
  try {
    if (req.url === '/reference') return res.end(JSON.stringify(await reference(`http://127.0.0.1:${server.address().port}/`)));
    const encoder = new EventEncoder({ accept: req.headers.accept });
    const events = [...answer(RunAgentInputSchema.parse(await json(req)))].map((e) => encoder.encodeBinary(EventSchemas.parse(e)));
    res.setHeader('Content-Type', encoder.getContentType());
    for (const e of events) res.write(e);
    res.end();
  } catch (error) {
    res.writeHead(422).end(String(error));
  }
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.on('end', () => process.exit()).resume();
