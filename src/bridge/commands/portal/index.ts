import { quoted } from '../../../core/text.ts';
import { profileNamed, startAddress } from '../../../core/web.ts';
import type { Portals } from '../../../portals/browser/portals.ts';
import { PERMISSIONS } from '../../../portals/browser/wire.ts';
import { findChromium } from '../../../portals/chromium/find.ts';
import { defineCommand } from '../../command.ts';
import { choice, flag, optional, value } from '../../params.ts';
import { makeCard, newName, printMade } from '../new.ts';
import { actingCommands, address } from './acting.ts';
import { readingCommands } from './reading.ts';
import { actingOn, anyPortal, timeout } from './shared.ts';

export function portalCommands(portals: () => Portals) {
  const act = actingOn(portals);
  return [
    defineCommand({
      name: 'new portal',
      summary: 'A portal card: a browser that cabled agents drive, and that the user can watch and sign in to',
      details: 'Its page is loaded when it is first used or shown.',
      callers: 'maestro',
      makesWorkspace: true,
      args: { name: newName('NAME'), url: optional(address) },
      options: {
        preset: optional(
          choice(['whatsapp']),
          'In place of URL: WhatsApp Web, which agents use only by `octo whatsapp`',
        ),
        profile: optional(
          value('P', profileNamed),
          'Share sign-ins with the portals that have this profile; it outlasts them',
        ),
      },
      needs({ name, profile, preset }, { workspace, caller, machine }) {
        const text = `make the portal ${quoted(name)}${profile ? ` with the profile ${quoted(profile)}` : ''}`;
        const isInReach = workspace.cards.some(
          (card) => card.kind === 'portal' && card.profile === profile && card.preset === preset,
        );
        if (profile && !isInReach && portals().hasProfile({ profile, preset }))
          return [{ target: profile, reason: 'Asked for sign-ins that are not part of the workspace', text }];
        if (caller.machine === machine.name) return [];
        return [{ target: name, reason: `Asked from ${caller.machine} for a browser on this machine's network`, text }];
      },
      run({ name, url, profile, preset }, context) {
        if (url && !preset) portals().checkAddress(url);
        if (preset && profile) portals().checkUnused({ profile, preset });
        findChromium(context.settings.of(undefined).chromium, context.cards.serverEnv);
        return makeCard({ kind: 'portal', name, url: url && startAddress(url, preset), profile, preset }, context);
      },
      print: printMade,
    }),
    ...actingCommands(act),
    ...readingCommands(act),
    defineCommand({
      name: 'portal allow',
      summary: "Let the page's site use the camera, the microphone or notifications",
      callers: 'user',
      args: { portal: anyPortal, permission: choice(PERMISSIONS) },
      options: { off: flag('Take that back'), timeout },
      run: (input, context) => act(input, context, 'allow', input.permission, !input.off),
      print: ({ origin, allowed }) => `${origin} may use: ${allowed.join(', ') || 'none of them'}.`,
    }),
  ];
}
