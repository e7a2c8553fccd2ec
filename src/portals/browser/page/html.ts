// Unlike `outerHTML`, this shows shadow roots, leaves out passwords, and stops when it has enough.
import type { PageApi } from '../page-api.ts';
import { elementOf } from './items.ts';
import { isPassword } from './passwords.ts';
import { shadowOf } from './tree.ts';

const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '"': '&quot;' };

export const html: PageApi['html'] = (id, most) => {
  let out = '';
  const escaped = (text: string, marks: RegExp) => text.slice(0, most + 1).replace(marks, (mark) => ENTITIES[mark]!);
  function addChildren(parent: Node): void {
    for (let child = parent.firstChild; child && out.length <= most; child = child.nextSibling) {
      if (child instanceof Element) add(child);
      else if (child instanceof Text)
        out += /^(SCRIPT|STYLE)$/.test(parent.nodeName) ? child.data : escaped(child.data, /[&<]/g);
    }
  }
  function add(element: Element): void {
    const attributes = [...element.attributes].filter(({ name }) => !(name.includes('value') && isPassword(element)));
    out += `<${element.localName}${attributes.map(({ name, value }) => ` ${name}="${escaped(value, /[&"]/g)}"`).join('')}>`;
    const shadow = shadowOf(element);
    if (shadow) {
      out += `<template shadowrootmode="${shadow.mode}">`;
      addChildren(shadow);
      out += '</template>';
    }
    addChildren(element);
    if (!VOID.test(element.localName)) out += `</${element.localName}>`;
  }
  const root = id === undefined ? document.documentElement : elementOf(id);
  if (root) add(root);
  return out.slice(0, most + 1);
};
