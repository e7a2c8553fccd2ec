// What Octopus says to agents. Skills and scripts match the start of each header, so those are fixed.
import { quoted } from './text.ts';

export const LANGUAGES = ['en', 'pt'] as const;
export type Language = (typeof LANGUAGES)[number];

const en = {
  user: 'User',
  request: (from: string, id: number) => `[Octopus] Request from ${quoted(from)} (request ${id})`,
  howToReply: (id: number) => `When you are done, answer with: octo reply --to ${id} "your answer"`,
  reply: (from: string, id: number) => `[Octopus] Reply from ${quoted(from)} (request ${id})`,
  noReply: (from: string, id: number) => `[Octopus] No reply from ${quoted(from)} (request ${id})`,
  lastMessage: (from: string) => `(${quoted(from)} ended its turn without replying. This is its last message.)`,
  silentTurn: (from: string) => `(${quoted(from)} ended its turn without replying. "octo check" shows its screen.)`,
  outcome: (id: number) => `[Octopus] Outcome of your command (command ${id})`,
  exitCode: (code: number) => `Exit code ${code}.`,
  outputCut: 'Only the end of the output is shown; "octo run --wait" gives all of it.',
  outputEnd: 'Only the end of the output is shown.',
  notice: (id: number) => `[Octopus] Notice (notice ${id})`,
  newRole: (by: string, role: string) => `${quoted(by)} changed your role to: ${role}`,
  noRole: (by: string) => `${quoted(by)} removed your role.`,
  reminder: (ids: number[]) =>
    `You were restarted, and still owe a reply to request ${ids.join(', ')}. "octo list" shows each one.`,
  recruitDone: (name: string) => `Your recruit ${quoted(name)} has ended a turn. No reply is needed. Its last message:`,
  finalRefusal: 'Do not try another way; tell the user what you need.',
  lock: { free: '', ask: 'commands: the user confirms each one', blocked: 'commands blocked by the user' },
};

const pt: typeof en = {
  user: 'Usuário',
  request: (from, id) => `[Octopus] Pedido de ${quoted(from)} (pedido ${id})`,
  howToReply: (id) => `Quando terminar, responda com: octo reply --to ${id} "sua resposta"`,
  reply: (from, id) => `[Octopus] Resposta de ${quoted(from)} (pedido ${id})`,
  noReply: (from, id) => `[Octopus] Sem resposta de ${quoted(from)} (pedido ${id})`,
  lastMessage: (from) => `(${quoted(from)} terminou o turno sem responder. Esta é a sua última mensagem.)`,
  silentTurn: (from) => `(${quoted(from)} terminou o turno sem responder. "octo check" mostra a tela.)`,
  outcome: (id) => `[Octopus] Resultado do seu comando (comando ${id})`,
  exitCode: (code) => `Código de saída ${code}.`,
  outputCut: 'Só o fim da saída aparece aqui; "octo run --wait" mostra tudo.',
  outputEnd: 'Só o fim da saída aparece aqui.',
  notice: (id) => `[Octopus] Aviso (aviso ${id})`,
  newRole: (by, role) => `${quoted(by)} mudou o seu papel para: ${role}`,
  noRole: (by) => `${quoted(by)} removeu o seu papel.`,
  reminder: (ids) =>
    `Você foi reiniciado e ainda deve resposta ao pedido ${ids.join(', ')}. "octo list" mostra cada um.`,
  recruitDone: (name) => `O seu recruta ${quoted(name)} terminou um turno. Não é preciso responder. A última mensagem:`,
  finalRefusal: 'Não tente outro caminho; diga ao usuário do que você precisa.',
  lock: { free: '', ask: 'comandos: o usuário confirma cada um', blocked: 'comandos bloqueados pelo usuário' },
};

export type Phrases = typeof en;
export const PHRASES: Record<Language, Phrases> = { en, pt };
