// Says what is wrong with a field of a form, in English and Chinese.

import { type BadField, describeFault, type Fault } from "../../src/core/faults.ts";

/** By the name that a request has for it. */
const NAMES: Record<string, [english: string, chinese: string]> = {
  repo: ["The repository", "仓库"],
  brief: ["The brief", "需求"],
  text: ["The text", "内容"],
  reason: ["The reason", "原因"],
  title: ["The title", "标题"],
  objective: ["The objective", "目的"],
  check: ["The check", "检查"],
  command: ["The command", "命令"],
  message: ["The message", "消息"],
  images: ["The list of images", "图片列表"],
  data: ["The image", "图片"],
  mimeType: ["The image's type", "图片类型"],
  maxTokens: ["The number of tokens", "Token 数"],
  maxCost: ["The cost", "费用"],
  maxTime: ["The time from now", "时长"],
  until: ["The time of day", "截止时间"],
  reserve: ["The reserve", "预留额度"],
  name: ["The assistant's name", "助手的名字"],
  user: ["Your name", "你的名字"],
  user_vocative: ["The vocative", "呼格"],
  user_instrumental: ["The instrumental", "工具格"],
  user_accusative: ["The accusative", "宾格"],
  user_dative: ["The dative", "与格"],
  tone: ["The tone", "语气"],
};
const ANY = ["What was sent", "发送的内容"];

function nameOf({ field }: BadField, language: 0 | 1): string | undefined {
  const name = field.split(".").findLast((part) => Object.hasOwn(NAMES, part));
  return (NAMES[name ?? ""] ?? ANY)[language];
}

function inChinese(fault: Fault): string {
  switch (fault.kind) {
    case "missing":
    case "blank":
      return "不能为空";
    case "path":
      return "必须是完整路径，或以“~/”开头";
    case "duration":
      return "必须是一段时间，例如“90m”或“1h30m”";
    case "time":
      return "必须是 24 小时制的时间，例如“07:30”";
    case "whole":
      return "必须是整数";
    case "longest":
      return `最多 ${fault.limit} 个字符`;
    case "most":
      return `最多 ${fault.limit} 项`;
    case "least":
      return `至少要有 ${fault.limit} 项`;
    case "above":
      return `必须大于 ${fault.limit}`;
    case "below":
      return `必须小于 ${fault.limit}`;
    case "highest":
      return `不能大于 ${fault.limit}`;
    case "lowest":
      return `不能小于 ${fault.limit}`;
    case "other":
      return "无效";
  }
}

export const faultInEnglish = (bad: BadField): string => `${nameOf(bad, 0)} ${describeFault(bad)}.`;
export const faultInChinese = (bad: BadField): string => `${nameOf(bad, 1)}${inChinese(bad)}。`;
