// What a mission's workers are told, in the workspace's language.
import type { Language } from '../language.ts';

const en = {
  outcome: (id: number) => `You are a worker on mission ${id}. Its outcome:`,
  assignment: 'Your assignment:',
  others: 'The other workers:',
  howToTalk: (id: number) =>
    `Tell them what they need to know with: octo missions say ${id} "TEXT" (add --decision to record a decision). ` +
    `Read the conversation and their results with: octo missions show ${id}`,
  said: (id: number, from: string, isDecision: boolean) =>
    `Mission ${id}: ${from} ${isDecision ? 'decided' : 'says'} this. It needs no answer; go on with your assignment.`,
};

const pt: typeof en = {
  outcome: (id) => `Você trabalha na missão ${id}. O resultado esperado:`,
  assignment: 'A sua parte:',
  others: 'Os outros participantes:',
  howToTalk: (id) =>
    `Conte-lhes o que precisam saber com: octo missions say ${id} "TEXTO" (use --decision para registrar uma decisão). ` +
    `Leia a conversa e os resultados deles com: octo missions show ${id}`,
  said: (id, from, isDecision) =>
    `Missão ${id}: ${from} ${isDecision ? 'decidiu' : 'diz'} isto. Não é preciso responder; continue a sua parte.`,
};

export const MISSION_PHRASES: Record<Language, typeof en> = { en, pt };
