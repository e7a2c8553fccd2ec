import { Owner } from '../../../../core/events.ts';
import { hasCode, messageOf } from '../../../../core/failure.ts';
import type { Disk } from '../../../../core/files/disk.ts';
import { Folders, type Listing } from '../../../../core/files/folders.ts';
import { isIgnored, parseStatus, type GitStatus } from '../../../../core/files/git-status.ts';
import { Git } from '../../../../core/files/git.ts';
import type { View } from '../../../view.ts';
import { Refresher } from '../refresher.ts';

/** A tree's folders and what git says of them, kept up to date. The two load apart, so a slow git delays only its marks. */
export class TreeModel {
  readonly unfolded = new Set<string>();
  /** Undefined outside a repository. */
  status: GitStatus | undefined;
  /** Why git's marks are missing, or not all there. */
  gitProblem: string | undefined;
  readonly #folders: Folders;
  readonly #listing: Refresher;
  readonly #marking: Refresher;
  readonly #rootWatch = new Owner();
  readonly #gitWatch = new Owner();
  readonly #owner = new Owner();
  #statusText: string | undefined;

  /** `changed` is told when the rows may differ, and `touched` when anything that git sees may. */
  constructor(
    private readonly view: View,
    readonly disk: Disk,
    readonly root: string,
    private readonly on: { changed(): void; touched(): void },
  ) {
    this.#folders = new Folders(disk, root, (path, isContentOnly) => {
      if (!isContentOnly) this.#listing.touch();
      if (!isIgnored(this.status, path)) this.#touchGit();
    });
    this.#listing = new Refresher(view, { load: (signal) => this.#list(signal), rest: () => this.#rest() });
    this.#marking = new Refresher(view, { load: (signal) => this.#mark(signal), rest: () => this.#rest() });
    this.#owner.own(
      // In a tree too large to watch whole, an agent or a command that starts or ends is the cue.
      view.core.alerts.changed.on(() => disk.isWatched && !this.#folders.isAllWatched && this.#touchGit()),
      () => this.#listing.dispose(),
      () => this.#marking.dispose(),
    );
  }

  readonly listing = (folder: string): Listing | undefined => this.#folders.listing(folder);

  async git(signal: AbortSignal): Promise<Git | undefined> {
    const {
      view,
      disk: { machine },
    } = this;
    await machine.ready();
    return Git.at(this.root, machine, machine === view.core.machine ? view.env : machine.env, signal);
  }

  /** After a change to `unfolded`. */
  relist(): void {
    this.#listing.hurry();
  }

  reload(): void {
    this.#folders.rest();
    this.#listing.hurry();
    this.#marking.hurry();
  }

  drawn(): void {
    this.#listing.drawn();
    this.#marking.drawn();
  }

  dispose(): void {
    this.#owner.dispose();
  }

  #touchGit(): void {
    this.#marking.touch();
    this.on.touched();
  }

  /** With no watches, anything may have changed by the time that it is next drawn. */
  #rest(): void {
    this.#folders.rest();
    this.#rootWatch.dispose();
    this.#gitWatch.dispose();
    this.#listing.forget();
    this.#marking.forget();
    this.on.touched();
  }

  async #list(signal: AbortSignal): Promise<void> {
    this.#rootWatch.dispose();
    const lookAgain = () => {
      this.#listing.touch();
      this.#touchGit();
    };
    this.#rootWatch.own(this.disk.watchPath(this.root, this.disk.isWatched ? () => this.reload() : lookAgain));
    const isFollowed = (folder: string) => this.status !== undefined && !isIgnored(this.status, folder);
    const news = await this.#folders.refresh({ isUnfolded: (folder) => this.unfolded.has(folder), isFollowed }, signal);
    // Git may have looked before a folder was watched.
    if (news.isWatchingMore && this.status) this.#touchGit();
    if (news.isShownChanged) this.on.changed();
  }

  async #mark(signal: AbortSignal): Promise<void> {
    let [text, prefix] = [undefined as string | undefined, ''];
    try {
      const git = await this.git(signal);
      this.#gitWatch.dispose();
      const unwatch = git && this.disk.watchFolder(git.gitDir, (name) => !name?.endsWith('.lock') && this.#touchGit());
      if (unwatch) this.#gitWatch.own(unwatch);
      const result = await git?.status();
      [text, prefix] = [result && String(result.output), git?.prefix ?? ''];
      this.gitProblem = result?.isCut ? 'There are too many changes to mark them all.' : undefined;
    } catch (error) {
      // The listing says these itself.
      const isTold = hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES') || this.disk.machine.link.state !== 'online';
      this.gitProblem = isTold ? undefined : messageOf(error);
    }
    if (text === this.#statusText) return;
    this.#statusText = text;
    this.status = text === undefined ? undefined : parseStatus(text, prefix);
    this.#listing.touch();
    this.on.changed();
  }
}
