// The wording of diagnostics. States, signals, settings and reasons keep the names that they have everywhere else.
import type { Language } from '../language.ts';
import { counted } from '../text.ts';

const en = {
  session: 'Session',
  state: 'State',
  settings: 'Settings',
  signals: 'Signals',
  verdicts: 'Verdicts',
  alerts: 'Alerts',
  undelivered: 'Not delivered',
  none: 'none',
  since: 'since',
  running: 'running',
  isOpen: (prompt: string) => `a ${prompt} is open`,
  isHeld: 'its turn is over, and it is expected to go on',
  waitsFor: (whom: string) => `waits for ${whom}`,
  raised: 'raised',
  cleared: 'cleared',
  notRaised: (why: string) => `not raised, as ${why}`,
  sentTo: (via: string) => `sent to ${via}`,
  alertTry: (via: string, attempt: string) => `An alert to ${via}, try ${attempt}`,
  message: 'A message',
  queued: (count: number) => `${counted(count, 'message')} in its queue`,
};

const pt: typeof en = {
  session: 'Sessão',
  state: 'Estado',
  settings: 'Configurações',
  signals: 'Sinais',
  verdicts: 'Veredictos',
  alerts: 'Alertas',
  undelivered: 'Não entregues',
  none: 'nada',
  since: 'desde',
  running: 'em execução',
  isOpen: (prompt) => `há um diálogo aberto (${prompt})`,
  isHeld: 'o turno terminou, e espera-se que continue',
  waitsFor: (whom) => (whom === 'user' ? 'espera pelo usuário' : 'espera pelo próprio trabalho'),
  raised: 'emitido',
  cleared: 'retirado',
  notRaised: (why) =>
    `não emitido, ${why.includes('settings') ? 'pelas suas configurações' : 'pois você estava olhando'}`,
  sentTo: (via) => `enviado para ${via}`,
  alertTry: (via, attempt) => `Um alerta para ${via}, tentativa ${attempt}`,
  message: 'Uma mensagem',
  queued: (count) => `${count} ${count === 1 ? 'mensagem' : 'mensagens'} na fila`,
};

export const DIAGNOSTIC_WORDS: Record<Language, typeof en> = { en, pt };
